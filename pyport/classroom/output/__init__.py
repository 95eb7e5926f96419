"""The output folder: the files that pyport may replace, and what earlier runs left there."""
