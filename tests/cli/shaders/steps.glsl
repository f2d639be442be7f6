#pragma once
float stepCount(vec3 view, float least, float most) {
    return floor(mix(most, least, abs(view.z)) + 1.0 / 512.0);
}
