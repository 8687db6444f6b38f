"""The jobs that users ask for: checking a lab, and grading a submission or a cohort."""
