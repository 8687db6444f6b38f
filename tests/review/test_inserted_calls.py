"""The generated holdout in languages whose calls are put into the tests."""

import json
import os
import random
import shutil

import pytest
from flag_lab import lab_of

from greencheck_grader.review.differs_from_solution import differs_from_solution
from greencheck_grader.review.generated.calls import Answer
from greencheck_grader.review.generated.comparison import comparisons
from greencheck_grader.review.generated.printed import answer_from

JUNIT = "/usr/share/java/junit4.jar"
TEXT = r'"say \"why??!\" #{\\}"'  # needs escapes in each language, and holds a trigraph

# Each counts the numbers above a limit. Starter, solution and submissions differ at LIMIT.
LABS = {
    "go": (
        "go test ./...",
        "src/count.go",
        """package count
import "errors"
func Count(numbers []int, limit float64, text string, mark rune) (count uint, err error) {
    if text == "" { return 0, errors.New("no text") }
    for _, n := range numbers { if float64(n) > LIMIT { count++ } }
    return
}""",
        {
            "go.mod": "module lab\ngo 1.18\n",
            "test/count_test.go": """package count_test
import ("testing"; count "lab/src")
func TestCount(t *testing.T) {
    for _, row := range []struct{ numbers []int; limit float64; want uint }{{[]int{10, 50, 90}, 20.5, 2}, {[]int{70, 15, 30}, 80, 0}} {
        if got, _ := count.Count(row.numbers, row.limit, TEXT, '\\''); got != row.want { t.Fatal(got) }
    }
}""",
        },
    ),
    "cargo": (
        "cargo test --offline",
        "src/lib.rs",
        """pub fn count(numbers: &[i32], limit: f64, text: String, _mark: char) -> Result<usize, ()> {
    if text.is_empty() { return Err(()); }
    Ok(numbers.iter().filter(|n| **n as f64 > LIMIT).count())
}
#[cfg(test)]
mod tests {
    use super::count;
    #[test]
    fn counts() {
        assert_eq!(count(&[10, 50, 90], 20.5, TEXT.into(), '\\''), Ok(2));
        assert_eq!(count(&vec![70, 15, 30], 80.0, TEXT.to_string(), '"'), Ok(0));
    }
}""",
        {"Cargo.toml": '[package]\nname = "lab"\nversion = "0.1.0"\nedition = "2021"\n'},
    ),
    "javac": (
        f"javac -cp {JUNIT} -d out src/*.java test/*.java && java -cp {JUNIT}:out org.junit.runner.JUnitCore CountTest",
        "src/Counter.java",
        """import java.util.List;
public class Counter {
    public long above(List<Integer> numbers, double limit, String text, char mark) {
        return numbers.stream().filter(n -> n > LIMIT).count();
    }
}""",
        {
            "test/CountTest.java": """import java.util.List;
public class CountTest {
    private final Counter counter = new Counter();
    @org.junit.Test public void counts() {
        org.junit.Assert.assertEquals(2, counter.above(List.of(10, 50, 90), 20.5, TEXT, '\\''));
        org.junit.Assert.assertEquals(0, counter.above(List.of(70, 15, 30), 80, TEXT, '"'));
    }
}"""
        },
    ),
    "cc": (
        "cc -std=c99 -Wall -Wextra -pedantic -Werror -Wno-trigraphs src/*.c test/*.c && ./a.out",
        "src/count.c",
        """int count(const int *numbers, int length, double limit, const char *text, char mark) {
    int found = 0;
    while (length-- && *text && mark) { int n = numbers[length]; found += n > LIMIT; }
    return found;
}""",
        {
            "test/test.c": """#include <assert.h>
int count(const int *, int, double, const char *, char);
int main(void) {
    int numbers[] = {10, 50, 90};
    assert(count(numbers, 3, 20.5, TEXT, '\\'') == 2);
    assert(count(((int[]){70, 15, 30}), 3, 80, TEXT, '"') == 0);
    return 0;
}"""
        },
    ),
    "c++": (
        "c++ -Wall -Werror -Wno-trigraphs test/*.cpp && ./a.out",
        "src/count.hpp",
        """#include <string>
#include <vector>
namespace lab { inline int count(const std::vector<int> &numbers, double limit, const std::string &text) {
    int found = 0;
    for (int n : numbers) found += n > LIMIT;
    return found;
} }""",
        {
            "test/test.cpp": """#include "../src/count.hpp"
int main() {
    if (lab::count({10, 50, 90}, 20.5, TEXT) != 2) return 1;
    return lab::count({70, 15, 30}, 80, TEXT);
}"""
        },
    ),
    "ruby": (
        "ruby test/count_test.rb",
        "src/count.rb",
        "module Lab\n  def self.count(numbers, limit, text)\n    numbers.count { |n| n > LIMIT }\n  end\nend\n",
        {
            "test/count_test.rb": """require_relative "../src/count"
raise unless Lab.count([10, 50, 90], 20.5, '#{exit}') == 2
raise unless Lab.count([70, 15, 30], 80.0, '#{exit}') == 0
"""
        },
    ),
}


@pytest.mark.parametrize("tool", LABS)
def test_a_rule_fitted_to_the_tests_is_flagged_and_another_spelling_is_not(tool, tmp_path):
    if not shutil.which(tool) or (tool == "javac" and not os.path.exists(JUNIT)):
        pytest.skip(f"needs {tool}")
    command, path, code, given = LABS[tool]

    def with_limit(limit):
        return {path: code.replace("LIMIT", limit).replace("TEXT", TEXT)}

    starter = {name: text.replace("TEXT", TEXT) for name, text in given.items()} | with_limit("limit * 0.0")
    with lab_of(tmp_path, starter, with_limit("limit"), command) as attempt:
        [honest] = comparisons(attempt(with_limit("limit + 0.0")))
        [finding] = differs_from_solution(attempt(with_limit("limit + 25.0")))
    assert (honest.inputs, honest.differences) == (40, [])
    assert finding.flag.evidence[0].file == path
    assert finding.flag.evidence[0].expected is None
    assert finding.private[0].expected != finding.private[0].got


@pytest.mark.skipif(not shutil.which("cc"), reason="needs cc")
def test_code_that_crashes_on_a_new_input_is_not_compared(tmp_path):
    command, path, code, given = LABS["cc"]
    starter = {name: text.replace("TEXT", TEXT) for name, text in given.items()} | {path: ""}
    crashing = code.replace("LIMIT", "(limit == 20.5 || limit == 80 ? limit : (__builtin_trap(), 0))")
    with lab_of(tmp_path, starter, {path: code.replace("LIMIT", "limit")}, command) as attempt:
        tried = attempt({path: crashing})
        assert tried.passes_starter_tests
        assert comparisons(tried) == []


@pytest.mark.parametrize(
    ("printed", "answer"),
    [
        ('Some(("a (b)", [1.5, -2]))', Answer(["a (b)", [1.5, -2]])),
        ("Point { x: 1, side: Left }", Answer({"x": 1, "side": "Left"})),
        ("{1: '\\'', 2: '\"'}", Answer({"1": "'", "2": '"'})),
        ("[0x1f,1e+21,]", Answer([31, 1e21])),
        ("Ok(NaN)", Answer(None)),
        ("Err(TooLong(3))", Answer(error="Err")),
        ("!ArgumentError", Answer(error="ArgumentError")),
        ("{1, 2}", Answer()),
        ("[?,]", Answer()),
    ],
)
def test_printed_values(printed, answer):
    assert answer_from(printed) == answer


def test_json_is_read_as_it_is_and_damage_never_raises():
    chance = random.Random(0)

    def value(depth):
        text = "".join(chance.choices("ab \"'\\(){}[],:\n", k=chance.randrange(6)))
        nested = [[value(depth - 1), value(depth - 1)], {text: value(depth - 1)}] if depth else []
        return chance.choice([None, True, chance.randint(-99, 99), chance.random() * 1e-9, text, *nested])

    for _ in range(300):
        text = json.dumps(expected := value(3))
        assert answer_from(text) == Answer(expected)
        assert isinstance(answer_from("".join(chance.sample(text, len(text)))), Answer)
