"""Pages that need no server: the stage over a recording, in one HTML file. The player is in assets/offline.

`retraining` gives a run's frames at past epochs, a `Recorder` keeps their scenes, and `page` wraps those
in HTML. `run_page`, `comparison_page` and `course` decide what is recorded.
"""
