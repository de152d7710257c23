"""Grade a submission: pytest tests/autograder [--submission FOLDER] [-k EXERCISE].

In place of this file, scenewords.grading.pytest_plugin collects one test for each exercise of the
workspace's course. The file is not imported, so put any tests of your own in another.
"""
