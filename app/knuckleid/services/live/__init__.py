"""Live presentations: from a stream of frames to one answer or one enrolment."""
