#version 330 core
// Parallax occlusion mapping. Each macro plants one fault.
#include "steps.glsl"

in vec2 texCoord;
in vec3 toEye;
out vec4 color;
uniform sampler2D heights;
uniform samplerCube sky;
uniform float depth;

float heightAt(vec2 uv, vec2 dx, vec2 dy) {
#if defined(IMPLICIT_MIPS)
    return texture(heights, uv).r;
#elif defined(REVERSED)
    return 1.0 - textureGrad(heights, uv, dx, dy).r;
#else
    return textureGrad(heights, uv, dx, dy).r;
#endif
}

vec2 pom(vec2 uv, vec3 view, float least, float most) {
    vec2 dx = dFdx(uv), dy = dFdy(uv);
    float steps = stepCount(view, least, most);
    vec2 shift = view.xy / view.z * depth;
#if defined(FLIPPED_V)
    shift.y = -shift.y;
#elif defined(SWAPPED)
    shift = shift.yx;
#elif defined(NO_DIVISION)
    shift = view.xy * depth;
#elif defined(TOO_DEEP)
    shift *= 1.2;
#elif defined(CENTRED)
    uv += 0.5 * shift;
#endif
    float layer = 0.0, before = 0.0, gap = 1.0 - heightAt(uv, dx, dy);
#ifdef ENDLESS
    while (gap > -2.0) { gap = 1.0 - heightAt(uv - shift * layer, dx, dy); layer += 0.01; }
#endif
    while (gap > 0.0 && layer < steps) {
        layer += 1.0;
        before = gap;
        gap = 1.0 - layer / steps - heightAt(uv - shift * layer / steps, dx, dy);
    }
#if defined(UNGUARDED)
    layer += gap / (before - gap);
#elif !defined(NO_REFINEMENT)
    layer += gap / max(before - gap, 1e-9);
#endif
    return uv - shift * layer / steps;
}

void main() {
    color = EngineLighting(pom(texCoord, normalize(toEye), 8.0, 32.0), texture(sky, toEye));
}
