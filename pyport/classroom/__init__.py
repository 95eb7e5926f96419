"""A whole class, from the download to the gradebook.

`grading.grade` takes three steps. `plan` reads the download and the output folder, and refuses whatever is in doubt.
`run` judges each hand-in that has changed. `publishing` settles the scores and writes the class's files.
"""

# What --system takes. It stands here so that `pyport --help` loads nothing else.
SYSTEMS = ("canvas", "canvas-groups", "moodle", "blackboard", "brightspace", "gradescope", "folder", "single")
