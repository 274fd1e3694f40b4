"""Pictures of functions: from ops to a diagram, and from that to DOT and SVG."""
