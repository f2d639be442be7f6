// The mesh as it is. `displace` uses this too, on vertices that have moved already.
fn trace(ray: Ray) -> Hit {
    return Hit(surface.reference_plane, 0u);
}
