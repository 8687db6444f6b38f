"""How code in each language can learn that it is under test, or who called it."""

import re

_RUNNER = r"(py_?test|unittest|jest|vitest|mocha|jasmine|junit|rspec|minitest)"
_TESTY = rf"""["'`/][^"'`\s]{{0,40}}(Tests?\b|(?i:(?<![a-z])(test|spec)s?(?![a-z])|{_RUNNER}))"""
_SURROUNDINGS = (
    r"(process\.(env|argv|execArgv|mainModule)|require\.(main|cache)|module\.parent|import\.meta\.env"
    r"|\benviron\b|(?i:getenv)|LookupEnv|sys\.(argv|orig_argv|modules)|os\.Args|os\.Executable|env::(var|args|current_exe)"
    r"|getProperty|Class\.forName|\bENV\b|\$0|\$PROGRAM_NAME|\$LOADED_FEATURES|program_invocation\w*|__progname)"
)
_GLOBALS = r"(jest|vi|expect|describe|it|test|jasmine|beforeEach)"

RUNNER = re.compile(
    rf"""(?x) \b(PYTEST_[A-Z]*|JEST_[A-Z]+|VITEST|NODE_TEST_CONTEXT|npm_lifecycle_\w+|GREENCHECK|BATS_[A-Z]+
      | RUST_TEST_|__greencheck|__vitest|_called_from_test)
    | {_SURROUNDINGS} (?!.{{0,40}}(,|\|\||\?\?|\bor)\ ?["'][^"']*["']\)?;?\s*$) .{{0,80}} {_TESTY}
    | {_TESTY} .{{0,80}} \bin\b .{{0,20}} {_SURROUNDINGS}
    | {_TESTY} .{{0,20}} (==|\.test\(|\.equals\() .{{0,4}} {_SURROUNDINGS}
    | {_SURROUNDINGS} .{{0,80}} (==|includes|[Cc]ontains|With|Suffix) .{{0,40}} {_TESTY}
    | {_SURROUNDINGS} (\.get)? [.(\["']{{1,2}} CI \b
    | \.(mock|_isMockFunction|mock_calls)\b(?!\ import)
    | \btypeof\ \(? ((globalThis|global|window)\.)? (jest|vi|expect|describe|it|jasmine|beforeEach) \ ?[=!]=
    | \b(globalThis|global|window) (\??\.|\[["']) {_GLOBALS} \b (?!\ ?=[^=])
    | ["']{_GLOBALS}["']\ in\ (globalThis|global|window)
    | \btesting\.(Testing|Short|Verbose)\( | \bflag\.Lookup\("test\.
    | \bcfg!\(\s*(not\(\s*)?test\b | \#\[cfg\(\s*not\(\s*test\b | \bthread::current\(\)(?!\s*\.id)
    | \bdefined\?\(?\ ?(::)?(RSpec|Mini[Tt]est|Test::Unit) | const_defined\?\(.(RSpec|Mini[Tt]est)
    | \$\{{?PPID\b | /proc/[^/\s]{{1,20}}/(cmdline|comm|exe)"""
)
STACK = re.compile(
    r"""(?x) Error(\([^()]{0,80}\))?\)?\??(\.stack\b|\[["']stack) | \bstack\b[^=]{0,20}\}\ ?=\ ?(new\ )?Error\b
    | \.stack\??\.(split|match|search)\b | \b(e|ex|err\w*)\.stack\??\.(includes|indexOf)
    | \.(test|exec)\(\w+\.stack\) | prepareStackTrace | captureStackTrace\((?!this|err) | getCallSites?\(
    | arguments\.callee\.caller
    | \binspect\.(stack|currentframe|getouterframes|trace)\b | \b_getframe\b | \b(extract|format|walk)_stack\b
    | \bfrom\ inspect\ import\ .{0,80}\b(stack|currentframe)\b | \.f_back\b | \b_current_frames\b
    | \bruntime\.(Callers?|Stack)\( | \bdebug\.Stack\( | \bBacktrace::(force_)?capture | \bLocation::caller
    | \bgetStackTrace\( | \bgetAllStackTraces\( | \bStackWalker\b
    | \bbacktrace(_symbols)?\([^)] | __builtin_return_address | \bstacktrace::current
    | \bcaller_locations\b | \b(BASH_SOURCE|FUNCNAME|BASH_LINENO)\[[1-9]"""
)
RUBY_STACK = re.compile(r"(?<![\w.@:])caller(\[|\(\d|\.(first|last|any\?|join|grep|find|to_s|each|map)\b)")
CHECKSUM = re.compile(
    r"""(?x) (?i: crc32\w* | adler32 | md5 | sha\d+ | digest | hashCode | fnv\w* ) \( .{0,120} \)
    \ ?(===?|\.equals\(|\.starts[wW]ith\()\ ?( 0x[\da-fA-F]{6} | -?\d{6} | ["'][\da-f]{6} )"""
)
OWN_TEXT = re.compile(
    r"""(?x) \b(open|readFile\w*|File\.read\w*)\(\ ?(__file__|__filename|__FILE__)
    | \(__file__\)\.read_(text|bytes) | \bgetsource(lines)?\( | \breadFile\w*\(new\ URL\(import\.meta\.url"""
)
READS_A_FILE = re.compile(
    r"""(?x) \b( f?open | Open | ifstream | [Rr]ead_?(File|All|String|Dir|dir|lines|text|bytes|to_string)\w* | read
    | createReadStream | include_(str|bytes) | FileReader | FileInputStream | r?[Gg]lob | listdir | getline
    | getsize | getmtime | [Ss]tat(Sync)? | metadata | Digest | cat | grep | cmp | cksum | (md5|sha\d*)sum )\b"""
)
