// Soft self-shadow by a march towards the light (after Tatarchuk 2006).
fn self_shadow(site: Site, ray: Ray, hit: Hit) -> Lit {
    if surface.shadow_steps == 0u {
        return Lit(1.0, 0u);
    }
    let start = offset_at(ray, hit.height);
    // A coarse march can stop under the surface, where everything would be in shadow. With no march, the
    // hit says nothing of the height.
    let ground = max(select(hit.height, 0.0, hit.fetches == 0u), height_at(start));
    let shift = light_shift(site, ray);
    var deepest = 0.0;
    for (var index = 1u; index <= surface.shadow_steps; index++) {
        let rise = (1.0 - ground) * f32(index) / f32(surface.shadow_steps);
        deepest = max(deepest, height_at(start + rise * shift) - (ground + rise));
    }
    return Lit(1.0 - saturate(surface.shadow_softness * deepest * ray.scale), surface.shadow_steps + 1u);
}
