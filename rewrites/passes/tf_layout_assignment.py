"""Give TensorFlow's convolutions, pools, biases and batch norms one data format."""

from typing import Literal

from xdsl.dialects.builtin import ModuleOp

from ..driving.driver import apply_rules
from ..driving.session import Session
from ..tf_layout.assignment import assign_nchw, assign_nhwc


def run(
    module: ModuleOp, session: Session, *, force_data_format: Literal["NHWC", "NCHW"] | None = None
) -> None:
    if force_data_format:  # Upstream would otherwise ask the devices; there are none here.
        apply_rules(module, [assign_nchw if force_data_format == "NCHW" else assign_nhwc], session)
