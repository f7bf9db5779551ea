// The centre and the half size, in its layer, of the frame that a particle shows.
vec4 frame_cell(Particle p, vec4 frames) {
    float count = frames.x * frames.y;
    // Exported at its own rate, each picture falls on the very instant of a change of frame. So the
    // change comes a little early, by more than the age can be off in rounding.
    float played = max(frames.z < 0.0 ? p.life * count : p.age * frames.z, 0.0) * 1.000001 + 0.0013;
    float number = frames.z < 0.0 ? min(floor(played), count - 1.0) : float(int(min(played, 1e9)) % int(count));
    if (frames.z == 0.0) number = floor(count * particle_random(p, 257.0));
    float row = floor((number + 0.5) / frames.x);
    return vec4(number - row * frames.x + 0.5, row + 0.5, 0.498, -0.498) / frames.xyxy;
}
