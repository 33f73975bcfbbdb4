"""Every grader behind one function, so that the tests share a process."""

import faulty
import sound
import unseen

GRADERS = vars(faulty) | vars(sound) | vars(unseen)


def grade(answer, example):
    return GRADERS[example["grader"]](answer, example)
