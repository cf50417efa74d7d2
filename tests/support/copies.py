"""The ways in which learners copy an object."""

import pickle
from copy import deepcopy


def pickled(thing):
    return pickle.loads(pickle.dumps(thing))


COPIERS = [pickled, deepcopy]
