"""The rules of ada-imed and sparse-ada-imed were chosen on these problems, with seed 77."""

import numpy as np

from sparse_bandits import Problem

_draws = np.random.default_rng(5)
_good = 0.8 - 0.45 * np.linspace(0, 1, 29) ** 0.4

TUNED_ON = {
    "weak": Problem([1, 0.25, 0.25, 0.22, 0.2, *[0] * 7]),
    "uneven": Problem([1, 0.8, 0.6, 0.6, 0.5, *[0] * 8, -0.2, -0.4, -0.3, 0, 0], 0.6),
    "close": Problem([0.7, *[0.6] * 4, *np.linspace(0, -0.3, 7)], 0.4),
    "dense": Problem([1, *[0.6] * 9, 0, 0], 0.6),
    "three of 28": Problem([1, 0.6, 0.4, *[0] * 25]),
    "two of 18": Problem([1, 0.6, *[0] * 16]),
    "two of 24": Problem([1, 0.7, *[0] * 22]),
    "two of 36": Problem([0.8, 0.4, *[0] * 34], 0.4),
    "two of 44": Problem([1, 0.58, *[0] * 42]),
    "two of 3,000": Problem([1, 0.5, *[0] * 2998]),
    "faint, of 28": Problem([1.2, 0.4, *[0] * 26], 0.6),
    "faint, of 60": Problem([1, 0.36, *np.linspace(0, -0.2, 58)]),
    "too faint, of 16": Problem([1, 0.04, *[0] * 14]),
    "too faint, of 40": Problem([1, 0.03, *[0] * 38]),
    "too faint, of 300": Problem([1, 0.03, *[0] * 298]),
    "900 arms": Problem([1, *_good, *_draws.uniform(-0.25, 0, 870)], 0.55),
    "4,000 rates": Problem(_draws.beta(5, 8, 4000), threshold=0.68, family="bernoulli"),
    "700 rates": Problem(_draws.beta(0.35, 1.6, 700), threshold=0.7, family="bernoulli"),
}
