"""The Python twin of each file in octave/, under the same name."""

from .computeCost import computeCost
from .computeGradient import computeGradient
from .featureNormalize import featureNormalize
from .gradientDescent import gradientDescent
from .gradientDescentTol import gradientDescentTol
from .normalEqn import normalEqn

__all__ = [
    "computeCost",
    "computeGradient",
    "featureNormalize",
    "gradientDescent",
    "gradientDescentTol",
    "normalEqn",
]
