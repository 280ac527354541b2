"""The topic map: circles in a box, near each other where topics have similar words."""

import numpy as np

WIDTH, HEIGHT = 600, 480
_FILLED = 0.34
_SMALLEST_RADIUS, _LARGEST_RADIUS = 7.0, 90.0
_NEIGHBOURS = 5
_STEPS = 500
_MOST_FAMILIES = 6


def distances(word_counts: np.ndarray) -> np.ndarray:
    """float64 (k, k): the Hellinger distances between topics' words."""
    roots = np.sqrt(word_counts / np.maximum(word_counts.sum(axis=0), np.float32(1e-30)))
    apart = np.sqrt(np.clip(1 - (roots.T @ roots).astype(np.float64), 0, 1))
    np.fill_diagonal(apart, 0)
    return apart


def circles(apart: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """float64 (k, 3): x, y and radius. Areas follow `shares`, down to a size that can be hit."""
    box = np.array([WIDTH, HEIGHT], np.float64)
    radii = np.sqrt(shares * _FILLED * box.prod() / np.pi)
    radii *= min(1, _LARGEST_RADIUS / radii.max())
    spacing = np.sqrt(box.prod() / len(shares))
    radii = np.maximum(radii, min(_SMALLEST_RADIUS, spacing / 4))
    points = _embedded(apart)
    points -= (points.min(axis=0) + points.max(axis=0)) / 2
    points = box / 2 + 0.86 * box * points / np.maximum(np.ptp(points, axis=0), 1e-12)
    # The gaps leave room for labels.
    room = np.maximum(radii + spacing / 14, spacing / 3.2)
    return np.column_stack([_separated(points, room, box), radii])


def families(places: np.ndarray) -> np.ndarray:
    """int64 (k,): a colour for each circle, shared with those around it."""
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(places) < 2:
        return np.zeros(len(places), np.int64)
    count = min(_MOST_FAMILIES, -(-len(places) // 3))
    return fcluster(linkage(places[:, :2], "ward"), count, "maxclust").astype(np.int64) - 1


def _embedded(apart: np.ndarray) -> np.ndarray:
    """(k, 2): t-SNE from classical scaling, which alone would heap most topics in one place."""
    k = len(apart)
    turns = np.arange(k) * 2.4
    nudge = np.column_stack([np.cos(turns), np.sin(turns)])
    if k < 3:
        return nudge
    centring = np.eye(k) - 1 / k
    axes = np.linalg.eigh(-centring @ apart**2 @ centring)[1][:, [-1, -2]]
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), [0, 1]])
    points = axes + 1e-3 * nudge

    wanted = _affinities(apart)
    speed, gains = np.zeros_like(points), np.ones_like(points)
    for step in range(_STEPS):
        near = 1 / (1 + _squared_distances(points))
        np.fill_diagonal(near, 0)
        pull = ((4 if step < _STEPS // 5 else 1) * wanted - near / near.sum()) * near
        force = pull @ points - pull.sum(axis=1, keepdims=True) * points
        gains = np.where(force * speed > 0, gains + 0.2, np.maximum(0.8 * gains, 0.01))
        speed = 0.8 * speed + k / 2 * gains * force
        points += speed
    return points


def _affinities(apart: np.ndarray) -> np.ndarray:
    """(k, k), summing to one. Bisection gives each topic's kernel about `_NEIGHBOURS` others."""
    k = len(apart)
    others = apart**2 + np.diag(np.full(k, np.inf))
    others -= others.min(axis=1, keepdims=True)
    log_sharpness = np.full((k, 1), 5.0)
    for step in 8 / 2.0 ** np.arange(16):
        weights = np.exp(-np.exp(log_sharpness) * others)
        weights /= weights.sum(axis=1, keepdims=True)
        entropy = -(weights * np.log(np.maximum(weights, 1e-300))).sum(axis=1, keepdims=True)
        log_sharpness += np.where(entropy > np.log(min(_NEIGHBOURS, k / 2)), step, -step)
    return (weights + weights.T) / (2 * k)


def _separated(points: np.ndarray, radii: np.ndarray, box: np.ndarray) -> np.ndarray:
    """Let the circles grow and push each other apart, within the box."""
    margins = np.minimum(radii[:, None], box / 2)
    for step in range(_STEPS):
        grown = min(1, 4 * step / _STEPS)
        between = np.sqrt(_squared_distances(points)) + 1e-9
        overlaps = np.maximum(grown * (radii + radii[:, None]) - between, 0)
        np.fill_diagonal(overlaps, 0)
        push = 0.4 * overlaps / between
        points = points + push.sum(axis=1, keepdims=True) * points - push @ points
        points = points.clip(margins, box - margins)
        if grown == 1 and overlaps.max() < 0.1:
            break
    return points


def _squared_distances(points: np.ndarray) -> np.ndarray:
    x, y = points.T
    return (x - x[:, None]) ** 2 + (y - y[:, None]) ** 2
