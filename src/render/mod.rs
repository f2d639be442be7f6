//! Renders a scene beside its exact reference and measures the difference. The only module that knows wgpu.
