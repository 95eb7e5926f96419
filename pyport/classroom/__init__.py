"""A whole class, from the download to the gradebook."""

# What --system takes. It stands here so that `pyport --help` loads nothing else.
SYSTEMS = ("canvas", "canvas-groups", "moodle", "blackboard", "brightspace", "gradescope", "folder", "single")
