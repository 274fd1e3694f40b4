"""Every pass and pipeline. The help, the manual and the xDSL entry point all read this table.

It names code without importing it, so that a command loads only the passes that it runs.
"""


class Rules(tuple[str, ...]):
    """Places under `rewrites` whose rules apply together: folders, files, or `file:rule`."""

    def __add__(self, other: "Rules") -> "Rules":  # pyright: ignore[reportIncompatibleMethodOverride]
        return Rules((*self, *other))


def rules(folder: str, *files: str) -> Rules:
    return Rules([f"{folder}.{file}" for file in files] or [folder])


class Entry:
    """A step is some rules, or the `file:function` of a function that changes a module in place.

    The function takes the module, and the session if it needs it. Its keyword-only parameters are
    the pass's options, and their annotations say how to read them.
    """

    def __init__(self, help: str, *steps: Rules | str, changes_meaning: str | None = None) -> None:
        self.help, self.steps = help, steps
        self.changes_meaning = changes_meaning
        """Why the checker should not hold the pass to keeping what each function computes."""


class Pipeline:
    def __init__(self, help: str, *passes: str) -> None:
        self.help, self.passes = help, passes


CANONICAL = (
    rules("hlo.simplify.folding:fold_constants")  # First, since other rules count on its folds.
    + rules("hlo.simplify", "arithmetic", "choices", "control_flow", "converts", "dynamic_operands")
    + rules("hlo.simplify", "folding", "gradient_marks", "guards", "inexact")
    + rules("hlo.simplify", "shape_ops", "sizes", "movement.chains", "movement.joins")
    + rules("tf.simplify")
    + rules("hlo.simplify", "transposes")
)

_DECOMPOSE = "hlo.calls.inlining:inline_composites", "framework.meanings:decompose"


def _schedule(function: str) -> tuple[str, str]:
    return "loops.schedule.candidates:distrust", f"loops.schedule.passes:{function}"


SIMPLIFYING = CANONICAL + rules("hlo.simplify") + rules("hlo.expand.shorthands")

PASSES = {
    # Any program
    "apply-rules": Entry(
        "Apply the named rules, from the library or from --load; by default, all that were loaded.",
        "framework.library:apply_named_rules",
    ),
    "canonicalize": Entry(
        "Apply the rules that are always worth applying, fold constants, and drop dead ops.",
        CANONICAL,
    ),
    "cse": Entry("Compute each repeated expression once.", "hlo.simplify.cse:merge_twins"),
    "dce": Entry("Erase the ops whose results are unused and that have no effects.", Rules()),
    "inline": Entry(
        "Replace each call by the body of its callee, then erase unused private functions.",
        "hlo.calls.inlining:inline_calls",
        "hlo.calls.reachability:erase_unused_functions",
    ),
    "strip-debuginfo": Entry(
        "Make the location of every op unknown.", "hlo.eliminate.debug_info:strip_locations"
    ),
    "xhlo-decompose": Entry(
        "Inline the composites that rules made, and expand the ops that have a loaded meaning.",
        *_DECOMPOSE,
    ),
    "symbol-dce": Entry(
        "Erase the private functions that nothing refers to.",
        "hlo.calls.reachability:erase_unused_functions",
    ),
    # From TensorFlow to MHLO
    "tf-executor-graph-pruning": Entry(
        "Erase the nodes of each tf_executor graph that its fetch does not need.",
        "tf.prepare.graphs:prune_graphs",
    ),
    "tf-executor-to-functional-conversion": Entry(
        "Replace each tf_executor graph by the ops of its islands, keeping every edge's order.",
        "tf.prepare.graphs:flatten_graphs",
    ),
    "tf-saved-model-freeze-global-tensors": Entry(
        "Replace the variables of a SavedModel that no function writes by constants.",
        "tf.prepare.variables:freeze_variables",
        changes_meaning="takes variables out of the signature",
    ),
    "tf-xla-call-module-deserialization": Entry(
        "Turn each tf.XlaCallModule into a call of the StableHLO that it holds. It needs JAX.",
        "tf.prepare.xla_modules:open_xla_modules",
    ),
    "tf-functional-control-flow-to-regions": Entry(
        "Turn tf.If, tf.Case and tf.While into their forms with regions, which call the functions.",
        "tf.prepare.regions:give_regions",
    ),
    "tf-shape-inference": Entry(
        "Propagate shapes through ops, loops and calls, folding the arithmetic on them. "
        "`input-arg-shapes=2,?:3` first gives the entry's arguments the shapes 2x? and 3.",
        "tf.prepare.shapes:infer_from_arguments",
    ),
    "tf-layout-assignment": Entry(
        "Give TensorFlow's convolutions, pools, biases and batch norms one data format.",
        "tf.layout.assignment:assign_layouts",
    ),
    "tf-move-transposes": Entry(
        "Move TensorFlow's transposes toward the arguments or results, cancelling those that meet.",
        "tf.layout.motion:move_transposes",
    ),
    "tf-lift-composites": Entry(
        "Lift each MatMul, BatchMatMul and Conv2D, with its bias and activation, into a function.",
        "tf.composites:lift_composites",
    ),
    "tf-tensor-list-ops-decomposition": Entry(
        "Hold each TensorFlow list in one tensor, if it has a bound and its elements one shape.",
        "tf.lists.decomposition:decompose_lists",
    ),
    "shape-legalize-to-hlo": Entry(
        "Turn the shape, tensor and arith ops that TensorFlow's own legalization leaves into MHLO.",
        "tf.prepare.shapes:legalize_shape_ops",
    ),
    "xla-legalize-tf": Entry(
        "Turn TensorFlow and CHLO ops into MHLO. What cannot be legalized stays. With `guards`, "
        "the result raises where TensorFlow does, through custom calls. `prepared` says that "
        "xhlo-prepare has run and that lists are decomposed. With `keep-chlo`, a CHLO op stays "
        "if MHLO would need a formula or a loop for it. With `known-sizes`, a tf op stays rather "
        "than compute its sizes as the program runs.",
        "tf.legalize.module:legalize_module",
    ),
    # From MHLO to MHLO
    "chlo-legalize-to-hlo": Entry("Decompose CHLO ops into MHLO.", rules("hlo.chlo")),
    "hlo-legalize-to-stablehlo": Entry(
        "Spell the module in StableHLO. Fusions are inlined, and other ops that it lacks encoded.",
        "hlo.eliminate.spellings:to_stablehlo",
    ),
    "stablehlo-legalize-to-hlo": Entry(
        "Spell the module in MHLO, where the custom calls that encode its ops become those ops.",
        "hlo.eliminate.spellings:to_mhlo",
    ),
    "mhlo-inline-fusions": Entry(
        "Replace each fusion by the ops in it.", "hlo.eliminate.spellings:inline_fusions"
    ),
    "mhlo-flatten-tuples": Entry(
        "Pass the members of tuples one by one, through calls, loops, branches and signatures.",
        "hlo.calls.tuples:flatten_tuples",
    ),
    "mhlo-eliminate-zero-sized": Entry(
        "Replace empty tensors with constants, and the ops that take them with what they give.",
        rules("hlo.eliminate.zero_sized"),
        "hlo.eliminate.zero_sized:bypass_empty_arguments",
    ),
    "mhlo-simplify": Entry(
        "Canonicalize, and apply the rules that make MHLO faster but less plain.",
        SIMPLIFYING,
    ),
    "mhlo-refine": Entry(
        "Run cse and mhlo-optimize-transposes on simplified MHLO, and simplify again around what "
        "they change, until nothing does.",
        "hlo.refining:refine",
    ),
    "mhlo-merge-dots": Entry(
        "Under --fast-math, merge the dots of one value with constant weights into one dot.",
        rules("hlo.merging"),
    ),
    "mhlo-optimize-transposes": Entry(
        "Choose the axis order of every value, so that transposes move the fewest elements. "
        "`report` prints the cost before and after, and why each remaining transpose stays.",
        "hlo.transposes.optimize:optimize_transposes",
    ),
    "mhlo-recognize": Entry(
        "Turn the norms, GELUs, softmaxes and attentions of simplified MHLO into composites.",
        rules("hlo.expand.inner_products"),
        "hlo.recognize.finding:recognize_layers",
        "hlo.calls.reachability:erase_unused_functions",
    ),
    "mhlo-expand-gather": Entry(
        "Turn each gather of known shape into a loop of dynamic slices.",
        rules("hlo.eliminate.gather_scatter:expand_gather"),
    ),
    "mhlo-expand-scatter": Entry(
        "Turn each scatter of known shape into a loop of dynamic slices and updates.",
        rules("hlo.eliminate.gather_scatter:expand_scatter"),
    ),
    "mhlo-expand-triangular-solve": Entry(
        "Turn each triangular solve of known shape into products and loops over rows.",
        rules("hlo", "expand.triangular_solve", "eliminate.small_solves"),
    ),
    "mhlo-legalize-quant-to-math": Entry(
        "Replace quantised types by their storage types, and ops on them by explicit arithmetic.",
        "hlo.eliminate.quantization:to_storage_types",
    ),
    "mhlo-legalize-for-xla": Entry(
        "Spell a program of known sizes in the StableHLO and CHLO that XLA compiles. Guards stay.",
        "hlo.eliminate.quantization:to_storage_types",
        rules("hlo.eliminate.for_xla")
        + rules("hlo.simplify", "dynamic_operands", "guards", "sizes")
        + rules("hlo.expand.computed_bounds"),
        "hlo.eliminate.for_xla:spell_as_jax_does",
    ),
    "mhlo-differentiate": Entry(
        "Replace the entry by its gradient, which also takes a cotangent for each result. It "
        "returns the gradients of `arguments`, by default all that are float or complex. With "
        "`keep-results` the forward results come before them.",
        *_DECOMPOSE,
        "tf.prepare.overrides:mark_gradients",
        "hlo.gradients.function:differentiate_entry",
        changes_meaning="replaces a function by its gradient",
    ),
    "mhlo-drop-gradient-marks": Entry(
        "Forget custom and stopped gradients and the rules for ties, which a run does not need.",
        "hlo.eliminate.gradient_marks:drop_gradient_marks",
    ),
    "print-op-stats": Entry(
        "Report the count, FLOPs and bytes of each kind of op. An op in a loop counts once.",
        "hlo.statistics:print_op_stats",
    ),
    "print-indexing-maps": Entry(
        "Print the distinct indexing maps between each result and argument of each function. "
        "They go to standard output, as comments before the program.",
        "hlo.indexing_maps:print_indexing_maps",
    ),
    # Upstream's names for jobs that the passes above share
    "stablehlo-aggressive-simplification": Entry(
        "Canonicalize. With `fold-op-element-limit`, fold no larger result but a splat.",
        "hlo.simplify.limited_folding:simplify",
    ),
    "stablehlo-aggressive-folder": Entry(
        "Fold constants, even where the program grows, up to `fold-op-element-limit` elements.",
        "hlo.simplify.limited_folding:fold",
    ),
    "stablehlo-refine-shapes": Entry(
        "Propagate shapes through ops, loops and calls, folding the arithmetic on them.",
        "tf.prepare.shapes:refine_shapes",
    ),
    "stablehlo-canonicalize-dynamism": Entry(
        "Turn each dynamic op whose sizes are known into its static form.",
        rules("hlo.simplify", "dynamic_operands", "sizes"),
    ),
    "stablehlo-legalize-composite-to-call": Entry(
        "Replace each composite by a call of its decomposition, unless `except` names it.",
        "hlo.calls.composites:call_decompositions",
    ),
    "chlo-legalize-to-stablehlo": Entry(
        "Decompose CHLO ops into the ops that StableHLO has, and spell the module in it.",
        rules("hlo.chlo")
        + rules("hlo.eliminate.functions")
        + rules("hlo.expand.formulas:expand_complex_function"),
        "hlo.eliminate.spellings:to_stablehlo",
    ),
    "mhlo-flatten-tuple": Entry(
        "Flatten tuples, also in the operands and results of custom calls, whose targets must "
        "then take the members one by one.",
        "hlo.calls.tuples:flatten_custom_calls",
        "hlo.calls.tuples:flatten_tuples",
    ),
    # From MHLO to loops
    "mhlo-expand-for-loops": Entry(
        "Expand the ops that have no lowering of their own into ops that have one.",
        "hlo.eliminate.quantization:to_storage_types",
        rules("hlo.simplify.dynamic_operands:make_convolution_static")
        + rules("hlo.simplify.dynamic_operands:make_gather_static")
        + rules("hlo", "chlo", "expand"),
    ),
    "mhlo-fuse": Entry(
        "Group ops into fusions, whose inner values need no buffers.", "loops.lowering.fusion:fuse"
    ),
    "mhlo-lower-to-loops": Entry(
        "Lower MHLO of known shapes to the loop dialect.",
        "loops.lowering.functions:lower_functions",
    ),
    "loop-detect-contractions": Entry(
        "Report the index sets of each contraction, or why a nest is not one. It reads loop.nest, "
        "and perfect nests of affine.for and scf.for, and changes nothing.",
        "loops.schedule.passes:detect_contractions",
    ),
    "loop-optimize-contractions": Entry(
        "Give contractions the loops, packing, register tiles and fused epilogues of BLIS. `cpu` "
        "names a machine, and the options after it change its description. `mr`, `nr`, `kc`, `mc` "
        "and `nc` override the block sizes. `report` says why a contraction is left alone.",
        *_schedule("optimize_contractions"),
    ),
    "loop-fuse-epilogues": Entry(
        "Fuse each reduction with the elementwise nest that reads it, and the fill that starts it.",
        *_schedule("fuse_epilogues"),
    ),
    "loop-hoist-invariants": Entry(
        "Move the nests that give the same buffer in every trip of a loop.while before it.",
        *_schedule("hoist"),
    ),
    "loop-fuse-elementwise": Entry(
        "Merge elementwise nests, and keep what one passes to the next in registers.",
        *_schedule("fuse_elementwise"),
    ),
    "loop-fuse-rows": Entry(
        "Fuse neighbouring nests that work row by row, over blocks of rows that fit in the cache. "
        "Nests whose buffers all fit in `l2-bytes`, by default the host's, are left alone.",
        *_schedule("fuse_row_blocks"),
    ),
    "loop-vectorize": Entry(
        "Give each perfect nest that has no schedule a vector axis, and the order, unrolling and "
        "tiles that suit it. `vector-bits` overrides the host's.",
        *_schedule("vectorize"),
    ),
    "loop-interchange": Entry(
        "Reorder the axes of each perfect nest that has as many as `order` names, where legal. "
        "`order=2,0,1` makes axis 2 the outermost. Without it, parallel axes move outside.",
        *_schedule("interchange"),
    ),
    "loop-tile": Entry(
        "Tile each perfect nest that has an axis for each of `sizes`, where legal. A size of 0 "
        "leaves its axis whole. Without `sizes`, the last three axes are tiled by 32.",
        *_schedule("tile_nests"),
    ),
    "loop-unroll": Entry(
        "Unroll the last axes of each perfect nest by `factors`, and jam the copies, where legal.",
        *_schedule("unroll"),
    ),
    "loop-pack": Entry(
        "Copy what each perfect nest reads more than once to a buffer, in the order of reading. "
        "The copies are made inside the first `depth` axes, so tile first to pack each tile.",
        *_schedule("pack"),
    ),
    "convert-loop-to-scf": Entry(
        "Convert the loop dialect to upstream scf, memref, arith, math and complex, for mlir-opt.",
        "loops.upstream.conversion:convert_to_scf",
        changes_meaning="leaves upstream MLIR, which is verified here but only mlir-runner runs",
    ),
}

_TO_MHLO = (
    "xhlo-prepare",
    "tf-tensor-list-ops-decomposition",
    "shape-legalize-to-hlo",
    "xla-legalize-tf{guards prepared keep-chlo}",
)

PIPELINES = {
    # The stages of the way down. Each takes what the one before it gives.
    "xhlo-prepare": Pipeline(
        "Bring any dump into one function whose shapes are as known as they can be.",
        "tf-executor-graph-pruning",
        "tf-executor-to-functional-conversion",
        "tf-saved-model-freeze-global-tensors",
        "tf-xla-call-module-deserialization",
        "tf-functional-control-flow-to-regions",
        "inline",
        "mhlo-inline-fusions",
        "mhlo-flatten-tuples",
        "tf-shape-inference",
    ),
    "xhlo-legalize-prepared": Pipeline(
        "Turn a prepared program into MHLO that raises where TensorFlow does, as far as its sizes "
        "are known.",
        "tf-tensor-list-ops-decomposition",
        "shape-legalize-to-hlo",
        "xla-legalize-tf{guards prepared known-sizes}",
    ),
    "mhlo-optimize": Pipeline(
        "Turn MHLO into cheaper MHLO.",
        "mhlo-eliminate-zero-sized",
        "cse",
        "mhlo-simplify",
        "mhlo-refine",
        "mhlo-merge-dots",
    ),
    "mhlo-to-loops": Pipeline(
        "Lower optimised MHLO of known shapes to the loop dialect.",
        "mhlo-expand-for-loops",
        "mhlo-fuse",
        "mhlo-lower-to-loops",
    ),
    "xhlo-schedule": Pipeline(
        "Schedule the loop dialect for this machine, as the native engine does.",
        "loop-optimize-contractions",
        "loop-hoist-invariants",
        "loop-fuse-elementwise",
        "loop-fuse-rows",
        "loop-vectorize",
    ),
    # Upstream's names
    "stablehlo-legalize-quant-to-math": Pipeline(
        "Replace quantised types by their storage types, and ops on them by explicit arithmetic.",
        "mhlo-legalize-quant-to-math",
    ),
    "shape-legalize-to-stablehlo": Pipeline(
        "Turn shape, tensor and arith ops into StableHLO.",
        "shape-legalize-to-hlo",
        "hlo-legalize-to-stablehlo",
    ),
    # From any dump
    "xhlo-legalize": Pipeline(
        "Turn any dump into MHLO that raises where TensorFlow does, and keep its functions.",
        "tf-tensor-list-ops-decomposition",
        "shape-legalize-to-hlo",
        "xla-legalize-tf{guards}",
    ),
    "xhlo-optimize": Pipeline(
        "Prepare, legalize and simplify any dump, ending in optimised MHLO and CHLO's functions.",
        *_TO_MHLO,
        "mhlo-optimize",
    ),
    "xhlo-recognize": Pipeline(
        "Find layer norm, RMS norm, GELU, softmax and attention in any dump, as composites.",
        *_TO_MHLO,
        "cse",
        "canonicalize",
        "cse",
        "mhlo-recognize",
    ),
    "xhlo-to-loops": Pipeline(
        "Optimise any dump, and lower it to the loop dialect.",
        "xhlo-decompose",
        "mhlo-drop-gradient-marks",
        "xhlo-prepare",
        "xhlo-legalize-prepared",
        "mhlo-optimize",
        "mhlo-to-loops",
    ),
}

NAMES = sorted([*PASSES, *PIPELINES])
