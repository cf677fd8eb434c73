"""Matrix products for inference on a CPU: `rows @ weight.T + bias`."""

from functools import lru_cache
from typing import Dict, Tuple

import numpy as np
import torch
from llvmlite.binding import get_host_cpu_features
from overrides import overrides
from torch import Tensor

from lstm_minus_allennlp.numerics.kernel import array, f32, kernel

_BLOCK = 256  # rows at a time, so that the integer sums stay in the cache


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
    """Holds scratch space, so threads must take turns with it."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.output_dim = len(weight)
        self._weight = weight.detach().t().contiguous()
        self._bias = bias.detach()

    def __call__(self, rows: np.ndarray, result: np.ndarray) -> None:
        torch.addmm(self._bias, torch.from_numpy(rows), self._weight, out=torch.from_numpy(result))


class Int8Product(Product):
    """
    Each row has a scale of its own and the sums are exact integers, so a row's result does not
    depend on the other rows.
    """

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        self.output_dim, input_dim = weight.shape
        codes, self._scales = np.empty(weight.shape, np.int8), np.empty(len(weight), f32)
        _quantize(array(weight), codes, self._scales)
        self._weight = torch.from_numpy(codes).t()
        self._offsets = array(bias)
        self._codes = np.empty((_BLOCK, input_dim), np.int8)
        self._row_scales = np.empty(_BLOCK, f32)
        self._sums = np.empty((_BLOCK, self.output_dim), np.int32)
        self._views: Dict[int, Tuple[Tensor, Tensor]] = {}  # of codes and sums, by number of rows

    @overrides
    def __call__(self, rows: np.ndarray, result: np.ndarray) -> None:
        if len(rows) > _BLOCK:
            for start in range(0, len(rows), _BLOCK):
                self(rows[start : start + _BLOCK], result[start : start + _BLOCK])
            return
        n = len(rows)
        if n not in self._views:
            self._views[n] = torch.from_numpy(self._codes[:n]), torch.from_numpy(self._sums[:n])
        codes, sums = self._views[n]
        _quantize(rows, self._codes, self._row_scales)
        torch._int_mm(codes, self._weight, out=sums)
        _rescale(self._sums, self._row_scales, self._scales, self._offsets, result)


@kernel
def _quantize(rows: np.ndarray, codes: np.ndarray, scales: np.ndarray) -> None:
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


@kernel
def _rescale(
    sums: np.ndarray,
    row_scales: np.ndarray,
    column_scales: np.ndarray,
    offsets: np.ndarray,
    result: np.ndarray,
) -> None:
    for row in range(len(result)):
        scale = row_scales[row]
        for k in range(sums.shape[1]):
            result[row, k] = f32(sums[row, k]) * scale * column_scales[k] + offsets[k]
