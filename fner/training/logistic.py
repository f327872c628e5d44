"""Logistic regression over hashed cues."""

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from fner.arrays.compiled import Flags, Floats
from fner.focus.scene import Column
from fner.names.cues import logistic


def fit_weights(design: csr_array, truth: Flags, ridge: float, offset: Column | float = 0) -> Floats:
    """The weight of each column of `design`, whose rows are cases with log odds that start from `offset`."""
    used = np.unique(design.indices)
    compact, weights = design[:, used], np.zeros(design.shape[1], np.float32)

    def objective(trial: Column) -> tuple[float, Column]:
        score = compact @ trial + offset
        loss = np.logaddexp(0, np.where(truth, -score, score)).sum() + ridge * trial @ trial / 2
        return loss, compact.T @ (logistic(score) - truth) + ridge * trial

    if len(used):
        weights[used] = minimize(objective, np.zeros(len(used)), jac=True, method="L-BFGS-B", options={"maxiter": 60}).x
    return weights


def design_of(places: Column, case: Column, shape: tuple[int, int], value: Column | float = 1) -> csr_array:
    """A matrix of [cases, weights] from the [rows, cues] places of rows that each belong to a `case`."""
    values, rows = (
        np.broadcast_to(column[..., None], places.shape).ravel() for column in (np.asarray(value, float), case)
    )
    return csr_array((values, (rows, places.ravel())), shape=shape)
