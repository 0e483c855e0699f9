"""The detectors that are compared. Each learns from some rows, and scores others."""

from functools import partial
from itertools import cycle, islice

import numpy as np
from pyod.models.ecod import ECOD
from river import anomaly, preprocessing
from sklearn.ensemble import IsolationForest
from sklearn.metrics import pairwise_distances_argmin_min
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import streamscore
from streamscore.model.fitting import fit_recipes
from streamscore.model.recipe import Adam, Recipe, Scaling
from streamscore.model.rows import Rows
from streamscore.model.stack import ModelStack
from streamscore.training.learning import score

RIVER_ROWS = 1000


def half_space_trees(train, test, seed):
    detector = preprocessing.MinMaxScaler() | anomaly.HalfSpaceTrees(seed=seed)
    # A short history is repeated, since the trees score 0 until their first window is full.
    for row in islice(cycle(train.tolist()), RIVER_ROWS):
        detector.learn_one(dict(enumerate(row)))
    return [detector.score_one(dict(enumerate(row))) for row in test.tolist()]


def ecod(train, test, seed):
    return ECOD().fit(train).decision_function(test)


def isolation_forest(train, test, seed):
    return -IsolationForest(random_state=seed).fit(train).score_samples(test)


def fifth_neighbour(train, test, seed):
    train, test = map(StandardScaler().fit(train).transform, (train, test))
    return NearestNeighbors(n_neighbors=5, algorithm="brute").fit(train).kneighbors(test)[0][:, -1]


def nearest_of_sixteen(train, test, seed):
    train, test = map(StandardScaler().fit(train).transform, (train, test))
    random = np.random.default_rng(seed)
    draws = [random.choice(train, 16, replace=False) for _ in range(50)]
    return np.mean([pairwise_distances_argmin_min(test, draw)[1] for draw in draws], axis=0)


def papers_network_with_adam(train, test, seed):
    plan = Adam(steps=1000, noise=0.0, trim=0.0, decay=0.0)
    recipe = Recipe(
        Scaling("unit"), (35, 3, 35), plan, emphasised=False, floor=0.0, sigmoid_output=True
    )
    model = fit_recipes(Rows.of_numbers(train), [recipe], seed)
    return score(ModelStack.of([model]), Rows.of_numbers(test))[0]


def replicator(train, test, seed, networks=None):
    names = [f"x{column}" for column in range(train.shape[1])]
    train, test = (dict(zip(names, rows.T, strict=True)) for rows in (train, test))
    bundle = streamscore.train(train, features=names, seed=seed, model={"networks": networks})
    return streamscore.Scorer(bundle).score(test).outlier_factor


PEERS = {
    "River HalfSpaceTrees": half_space_trees,
    "PyOD ECOD": ecod,
    "IsolationForest": isolation_forest,
    "5th neighbour": fifth_neighbour,
    "Nearest of 16": nearest_of_sixteen,
    "Paper's network, Adam": papers_network_with_adam,
}


def ours(network_counts):
    others = {f"networks: {count}": partial(replicator, networks=count) for count in network_counts}
    return {"streamscore": replicator} | others
