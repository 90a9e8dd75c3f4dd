// The sky behind the world, and the marks over it.

struct Mark { bounds: vec4f, rows: vec2u, colour: u32, padding: u32 }
@group(0) @binding(10) var<storage> marks: array<Mark>;

const HORIZON = vec3f(0.78, 0.87, 0.97);
const ZENITH = vec3f(0.33, 0.56, 0.94);
const SUN = vec3f(0.36, 0.8, 0.48);

fn air(direction: vec3f) -> vec3f {
    return mix(ZENITH, HORIZON, exp(-4 * max(direction.y, 0)));
}

struct Ray {
    @builtin(position) clip: vec4f,
    @location(0) direction: vec3f,
}

@vertex
fn sky_corner(@builtin(vertex_index) vertex: u32) -> Ray {
    let at = (square(vertex) - 0.5) * vec2f(2, -2);
    let rows = transpose(globals.clip_from_relative);
    let right = rows[0].xyz / dot(rows[0].xyz, rows[0].xyz);
    let up = rows[1].xyz / dot(rows[1].xyz, rows[1].xyz);
    return Ray(vec4f(at, 0, 1), rows[3].xyz + at.x * right + at.y * up);
}

fn is_cloud(cell: vec2f) -> bool {
    let at = bitcast<vec2u>(vec2i(floor(cell)));
    let hash = (at.x * 0x9e3779b1u) ^ (at.y * 0x85ebca77u);
    return ((hash ^ (hash >> 15)) * 0x2c1b3c6du) >> 24 < 140;
}

@fragment
fn sky(ray: Ray) -> @location(0) vec4f {
    let direction = normalize(ray.direction);
    let sun = mix(air(direction), vec3f(1, 0.98, 0.88), smoothstep(0.996, 0.999, dot(direction, SUN)));
    let cell = 2.5 * direction.xz / max(direction.y, 0.02);
    let cloud = f32(is_cloud(cell) && is_cloud(cell / 3)) * smoothstep(0.04, 0.25, direction.y);
    return vec4f(mix(sun, vec3f(1), 0.75 * cloud), 1);
}

struct Dot {
    @builtin(position) clip: vec4f,
    @location(0) at: vec2f,
    @location(1) @interpolate(flat) mark: u32,
}

@vertex
fn mark_corner(@builtin(vertex_index) vertex: u32) -> Dot {
    let bounds = marks[vertex / 6].bounds;
    let at = mix(bounds.xy, bounds.zw, square(vertex));
    return Dot(vec4f((at - 0.5) * vec2f(2, -2), 0, 1), square(vertex) * vec2f(5, 8), vertex / 6);
}

@fragment
fn mark(spot: Dot) -> @location(0) vec4f {
    let at = min(vec2u(spot.at), vec2u(4, 7));
    let bit = (marks[spot.mark].rows[at.y / 4] >> (28 - at.y % 4 * 8 - at.x)) & 1;
    return unpack4x8unorm(marks[spot.mark].colour) * vec4f(1, 1, 1, f32(bit));
}
