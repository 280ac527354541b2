"""Functions in float32 with no call or branch, so that loops over them use SIMD."""

import numpy as np

from sparktopic.jit import kernel

_F = np.float32
_ROOT_HALF_BITS = np.int32(0x3F3504F3)


@kernel
def log(x: np.float32) -> np.float32:
    """ln x for a normal x > 0, to seven digits."""
    bits = _F(x).view(np.int32)
    exponent = np.int32(bits - _ROOT_HALF_BITS) >> 23
    fraction = np.int32(bits - (exponent << 23)).view(np.float32)
    s = (fraction - _F(1)) / (fraction + _F(1))
    series = _F(2) + s * s * (_F(2 / 3) + s * s * (_F(2 / 5) + s * s * _F(2 / 7)))
    return _F(exponent) * _F(np.log(2)) + s * series


@kernel
def digamma(x: np.float32) -> np.float32:
    """ψ(x) for x > 0, within 0.002."""
    return log(x + _F(1.5) + _F(1 / 24) / (x + _F(1.5))) - _F(1) / x - _F(1) / (x + _F(1))


@kernel
def positive_mean(mean: np.float32) -> np.float32:
    """The mean of a Poisson count given that it is not zero, mean / (1 - e^-mean), within 0.6%."""
    x = min(mean, _F(1e4))
    series = _F(1) + x * (_F(1 / 2) + x * (_F(1 / 6) + x * (_F(1 / 24) + x * _F(1 / 120))))
    return mean + _F(1) / series
