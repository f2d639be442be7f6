// Steep parallax mapping (McGuire and McGuire 2005). Every hit lies on a layer, which shows as terraces.
fn trace(ray: Ray) -> Hit {
    let bracket = walk_layers(ray);
    return Hit(bracket.below, bracket.fetches);
}
