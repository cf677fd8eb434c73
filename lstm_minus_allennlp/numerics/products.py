"""Matrix products for inference on a CPU: `rows @ weight.T + bias`."""

from functools import lru_cache
from typing import Tuple

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from overrides import overrides
from torch import Tensor

from lstm_minus_allennlp.numerics.kernel import array, f32, kernel


@lru_cache
def cpu_has_fast(precision: str) -> bool:
    """Whether this CPU and this torch multiply "int8" or "bfloat16" faster than float32."""
    feature = {"int8": "avx512vnni", "bfloat16": "avx512bf16"}[precision]
    return (
        torch.__version__ >= "2.6"
        and torch.backends.mkldnn.is_available()
        and get_host_cpu_features().get(feature, False)
    )


class Product:
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self._weight = weight.detach().t().contiguous()
        self._bias = bias.detach()

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        result = torch.empty(len(rows), len(self._bias))  # given an output, autocast stays out
        return torch.addmm(self._bias, torch.from_numpy(rows), self._weight, out=result).numpy()


class Int8Product(Product):
    """
    Each row has a scale of its own and the sums are exact integers, so a row's result does not
    depend on the other rows.
    """

    _BLOCK = 256  # rows at a time, so that the integer sums stay in the cache

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        codes, self._scales = _quantize(array(weight))
        self._weight = torch.from_numpy(codes).t()
        self._offsets = array(bias)

    @overrides
    def __call__(self, rows: np.ndarray) -> np.ndarray:
        result = np.empty((len(rows), len(self._scales)), f32)
        for start in range(0, len(rows), self._BLOCK):
            codes, scales = _quantize(rows[start : start + self._BLOCK])
            sums = torch._int_mm(torch.from_numpy(codes), self._weight).numpy()
            _rescale(sums, scales, self._scales, self._offsets, result[start:])
        return result


@kernel
def _quantize(rows: np.ndarray) -> Tuple[np.ndarray, np.ndarray]:
    codes = np.empty(rows.shape, np.int8)
    scales = np.empty(len(rows), f32)
    # Floats without their sign order as their bits do, and an integer maximum vectorises.
    bits, scale_bits = rows.view(np.int32), scales.view(np.int32)
    for row in range(len(rows)):
        largest = np.int32(0x1000000)  # a tiny float, for rows of zeros
        for column in range(rows.shape[1]):
            largest = max(largest, np.int32(bits[row, column] & 0x7FFFFFFF))
        scale_bits[row] = largest
        factor = f32(1) / scales[row]
        for column in range(rows.shape[1]):
            codes[row, column] = np.int32(np.rint(rows[row, column] * factor * f32(127)))
        scales[row] /= f32(127)
    return codes, scales


@kernel
def _rescale(
    sums: np.ndarray,
    row_scales: np.ndarray,
    column_scales: np.ndarray,
    offsets: np.ndarray,
    result: np.ndarray,
) -> None:
    for row in range(len(sums)):
        scale = row_scales[row]
        for k in range(sums.shape[1]):
            result[row, k] = f32(sums[row, k]) * scale * column_scales[k] + offsets[k]
