from greencheck_grader.cli import main

main()
