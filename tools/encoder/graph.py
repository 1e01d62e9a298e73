"""A terse way to write ONNX graphs whose weights stay in other files."""

import json

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

OPSETS = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
RUNTIME_OPERATORS = {"FusedMatMul", "Gelu", "MatMulIntegerToFloat", "QuickGelu"}
FLOAT, INT8, INT64 = TensorProto.FLOAT, TensorProto.INT8, TensorProto.INT64


class Graph:
    """`graph.Add(a, b)` adds a node and returns its output's name. An input is a name or a constant."""

    def __init__(self, weights):
        self.nodes, self.tensors = [], {}
        self.weights = weights

    def __getattr__(self, operator):
        def node(*inputs, **attributes):
            output = f"n{len(self.nodes)}"
            names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
            domain = "com.microsoft" if operator in RUNTIME_OPERATORS else None
            self.nodes.append(helper.make_node(operator, names, [output], domain=domain, **attributes))
            return output

        return node

    def split(self, rows, sizes, count):
        outputs = [f"n{len(self.nodes)}.{part}" for part in range(count)]
        self.nodes.append(helper.make_node("Split", [rows, sizes], outputs))
        return outputs

    def last_columns(self, matrix, count):
        return self.Slice(matrix, [-count], [np.iinfo(np.int64).max], [1])

    def constant(self, value):
        array = np.asarray(value)
        name = f"c{len(self.tensors)}"
        array = array.astype(np.float32) if array.dtype.kind == "f" else array
        self.tensors[name] = numpy_helper.from_array(array, name)
        return name

    def stored(self, name):
        """A tensor that ONNX Runtime maps from the weights file."""
        array, offset = self.weights.arrays[name], self.weights.offsets[name]
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = TensorProto(name=name, dims=array.shape, data_type=kind, data_location=TensorProto.EXTERNAL)
        for key, value in {"location": self.weights.name, "offset": offset, "length": array.nbytes}.items():
            tensor.external_data.add(key=key, value=str(value))
        self.tensors[name] = tensor
        return name

    def serialize(self, inputs, outputs):
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            inputs,
            [onnx.ValueInfoProto(name=name) for name in outputs],
            self.tensors.values(),
        )
        return helper.make_model(graph, ir_version=8, opset_imports=OPSETS).SerializeToString()


class Weights:
    """Named arrays, and where each lies in one file."""

    def __init__(self, name, arrays, offsets):
        self.name, self.arrays, self.offsets = name, arrays, offsets

    @classmethod
    def from_safetensors(cls, path):
        """The layout is that of github.com/huggingface/safetensors: a length, a JSON header, the data."""
        content = np.memmap(path, np.uint8, "r")
        start = 8 + int.from_bytes(content[:8], "little")
        arrays, offsets = {}, {}
        for name, entry in json.loads(bytes(content[8:start])).items():
            if entry.get("dtype") == "F32":
                first, last = (start + offset for offset in entry["data_offsets"])
                arrays[name], offsets[name] = content[first:last].view("<f4").reshape(entry["shape"]), first
        return cls(path.name, arrays, offsets)

    @classmethod
    def end_to_end(cls, name, arrays):
        offsets = np.cumsum([0, *(array.nbytes for array in arrays.values())])
        return cls(name, arrays, dict(zip(arrays, offsets.tolist(), strict=False)))
