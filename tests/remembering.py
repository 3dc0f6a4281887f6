"""The real network, asked only once about each picture."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from measurements.network.layout import Maps


def _key(array):
    return array.shape, hashlib.sha1(np.ascontiguousarray(array)).digest()


@dataclass
class _Look:
    """Stands in for the features, which are too large to keep."""

    picture: Any
    features: Any = None


class RememberingEngine:
    def __init__(self, engine):
        self.engine, self.seen, self.refined = engine, {}, {}

    def maps(self, picture):
        look, key = _Look(picture), _key(picture)
        if key not in self.seen:
            look.features, *self.seen[key] = self.engine.maps(picture)
        return Maps(look, *map(np.copy, self.seen[key]))

    def refine(self, look, proposals):
        key = _key(look.picture), _key(proposals)
        if key not in self.refined:
            features = self.engine.maps(look.picture).features if look.features is None else look.features
            self.refined[key] = self.engine.refine(features, proposals)
        return tuple(map(np.copy, self.refined[key]))
