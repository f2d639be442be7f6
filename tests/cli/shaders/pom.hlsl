// Parallax occlusion mapping, as the file of a Shader Graph Custom Function node.
#include "Packages/com.unity.render-pipelines.core/ShaderLibrary/Common.hlsl"

CBUFFER_START(UnityPerMaterial)
half _Depth;
float4 _Tint;
CBUFFER_END

void Pom_float(UnityTexture2D heights, float2 uv, real3 view, float least, float most, out float2 shifted, out float height)
{
    float2 dx = ddx(uv), dy = ddy(uv);
    float steps = floor(lerp(most, least, abs(view.z)) + 1.0 / 512.0);
    float2 shift = view.xy / view.z * _Depth;
    float layer = 0, before = 0, gap = 1.0h - SAMPLE_TEXTURE2D_GRAD(heights, heights.samplerstate, uv, dx, dy).g;
    [loop] while (gap > 0 && layer < steps)
    {
        layer++;
        before = gap;
        gap = 1 - layer / steps - heights.tex.SampleGrad(heights.samplerstate, uv - shift * layer / steps, dx, dy).g;
    }
    layer += gap / max(before - gap, 1e-9);
    shifted = uv - shift * layer / steps;
    height = 1 - layer / steps;
}
