"""An ONNX backend for the pooling operators."""

try:
    import onnx  # noqa: F401
except ModuleNotFoundError as error:
    raise ImportError("mlir_pool.onnx needs ONNX: pip install 'mlir-pool[onnx]'") from error

from mlir_pool.onnx._backend import Backend
from mlir_pool.onnx._graph import to_mlir

__all__ = ["Backend", "to_mlir"]
