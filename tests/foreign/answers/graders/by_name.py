"""Every grader behind one function, so that the tests share a process."""

import faulty
import sound

GRADERS = vars(faulty) | vars(sound)


def grade(answer, example):
    return GRADERS[example["grader"]](answer, example)
