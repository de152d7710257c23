"""Time the marking page in Chromium, from a key press until the next answer is painted.

Usage: python -m benchmarks.marking [STUDENT_COUNT]. Needs Playwright, and chromium on PATH.
The class has 12 questions and no two equal answers. Five other markers have marked 11 questions.
"""

import sys
from base64 import b64decode
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import numpy as np
import psutil

from scenewords.teaching.assignment import read_assignment
from scenewords.teaching.grades.output import OutputDirectory
from scenewords.teaching.marking.action_log import ActionLog, Change, Key
from scenewords.teaching.marking.snapshot import read_snapshot
from tests.support.cohort import encode_random_png
from tests.support.marking import launch_browser, open_marking_page, write_answer_records

MAX_KEY_COUNT = 299
KEY_INTERVAL_SECONDS = 0.05  # Far less than it takes to read an answer.
ANSWER_TEXT = r"The **weights** shrink, so $\frac12 \lVert w \rVert^2$ falls and $C = 1$. " * 8
# A task that an animation frame callback posts runs after that frame is painted.
INSTALL_TIMER = """() => {
    const answer = document.getElementById("answer");
    document.addEventListener("keydown", (event) => {
        const previousId = answer.dataset.id;
        window.latency = new Promise((resolve) => {
            const observer = new MutationObserver(() => {
                if (answer.dataset.id === previousId) return;
                observer.disconnect();
                const stop = () => resolve(performance.now() - event.timeStamp);
                requestAnimationFrame(() => setTimeout(stop));
            });
            observer.observe(answer, { attributes: true });
        });
    }, true);
}"""


def write_class(directory, student_count):
    assignment = read_assignment()
    figure = OutputDirectory(directory).write_figure(b64decode(encode_random_png(200)), ".png")
    answers = {
        f"student{index}": {
            number: f"{ANSWER_TEXT} ({number}, {index})" for number in assignment.questions
        }
        for index in range(student_count)
    }
    write_answer_records(directory, assignment, answers, [figure])
    log = ActionLog(directory)
    _, *marked_questions = read_snapshot(directory).questions.items()
    for index, (number, question) in enumerate(marked_questions):
        for answer_id in question.groups:
            change = Change(Key(number, "items", answer_id), ["full_credit"], [])
            log.append_action(f"marker{index % 5}", [change])
    return len(assignment.questions)


def measure_processor_seconds():
    """Return the processor time so far of the server, the browser and Playwright's driver."""
    processes = psutil.Process().children(recursive=True)
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def main(student_count, directory):
    question_count = write_class(directory, student_count)
    key_count = min(student_count - 1, MAX_KEY_COUNT)
    latencies = []
    with launch_browser() as browser:
        start_time = perf_counter()
        with open_marking_page(browser, directory, "benchmark") as marking_page:
            start_seconds = perf_counter() - start_time
            page = marking_page.page
            page.evaluate(INSTALL_TIMER)
            processor_seconds = measure_processor_seconds()
            for index in range(key_count):
                sleep(KEY_INTERVAL_SECONDS)
                page.keyboard.press("1230"[index % 4])
                latencies.append(page.evaluate("window.latency"))
            processor_seconds = measure_processor_seconds() - processor_seconds
    saved_count = sum(
        action.marker == "benchmark" for action in ActionLog(directory).actions.values()
    )
    median, percentile_95, maximum = np.percentile(latencies, [50, 95, 100])
    print(f"{student_count} students and {question_count} questions.")
    print(f"From the command to the first answer: {start_seconds:.1f} s.")
    print(f"{key_count} keys pressed, and {saved_count} marks on disk.")
    print(
        f"From a key to the next answer: median {median:.0f} ms, "
        f"95th percentile {percentile_95:.0f} ms, maximum {maximum:.0f} ms."
    )
    print(f"Processor time, in all processes: {1000 * processor_seconds / key_count:.0f} ms a key.")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary_directory:
        main(int(sys.argv[1]) if len(sys.argv) > 1 else 300, Path(temporary_directory))
