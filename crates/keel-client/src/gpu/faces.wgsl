// The faces of blocks. The records, and the rules of shading, are keel-draw's.

struct Globals {
    clip_from_relative: mat4x4f,
    light_offset: vec4f,
    light_size: vec4f,
    light_min: vec4f,
    light_max: vec4f,
    haze: vec4f,
}
struct Tile { x: u32, y: u32, side: u32 }
struct Rect { place: u32, section: u32, paint: u32, tint: u32 }
struct Quad { corners: array<f32, 12>, uvs: array<u32, 4>, paint: u32, tint: u32, section: u32 }
struct Section { x: f32, y: f32, z: f32, solid: array<u32, 324> }
struct Sorted { quad: u32, placement: u32 }

@group(0) @binding(0) var<uniform> globals: Globals;
@group(0) @binding(1) var atlas: texture_2d<f32>;
@group(0) @binding(2) var light: texture_3d<f32>;
@group(0) @binding(3) var blended: sampler;
@group(0) @binding(4) var<storage> tiles: array<Tile>;
@group(0) @binding(5) var<storage> rects: array<Rect>;
@group(0) @binding(6) var<storage> quads: array<Quad>;
@group(0) @binding(7) var<storage> sections: array<Section>;
// Each column is a row of the placement, so vectors multiply from the left.
@group(0) @binding(8) var<storage> placements: array<mat3x4f>;
@group(0) @binding(9) var<storage> sorted: array<Sorted>;

const EMISSION = 15u;
const SHADED = 1u << 4;
const OCCLUDED = 1u << 5;
const SWAP_UV = 1u << 8;
const MIRROR_U = 1u << 9;
const MIRROR_V = 1u << 10;
// Set here, above the flags of a surface.
const REPEATS = 1u << 16;
const LAST_LEVEL = 4.0;
// Without it, the sides of white blocks look grey at noon.
const EXPOSURE = 1.15;

struct Corner {
    @builtin(position) @invariant clip: vec4f,
    @location(0) uv: vec2f,
    @location(1) in_section: vec3f,
    @location(2) relative: vec3f,
    @location(3) @interpolate(flat) normal: vec3f,
    // The axis of its section that it faces most.
    @location(4) @interpolate(flat) side: vec3f,
    @location(5) @interpolate(flat) tint: vec4f,
    @location(6) @interpolate(flat) tile: vec3u,
    @location(7) @interpolate(flat) flags: u32,
    @location(8) @interpolate(flat) section: u32,
}

// The triangles 0-1-2 and 0-2-3, in two bits for each vertex.
fn corner_of(vertex: u32) -> u32 {
    return (0xe24u >> (vertex % 6 * 2)) & 3;
}

// Anticlockwise, if the second axis runs down.
fn square(vertex: u32) -> vec2f {
    let corner = corner_of(vertex);
    return vec2f(f32(corner >= 2), f32(corner == 1 || corner == 2));
}

fn placed(point: vec3f, normal: vec3f, section: u32, placement: u32, paint: u32, tint: u32) -> Corner {
    let origin = vec3f(sections[section].x, sections[section].y, sections[section].z);
    let tile = tiles[paint & 0xffff];
    let lean = abs(normal);
    let flat_axis = select(vec3f(0, 0, 1), vec3f(1, 0, 0), lean.x >= lean.z);

    var out: Corner;
    out.in_section = point;
    out.relative = vec4f(origin + point, 1) * placements[placement];
    out.clip = globals.clip_from_relative * vec4f(out.relative, 1);
    out.normal = normalize(vec4f(normal, 0) * placements[placement]);
    out.side = sign(normal) * select(flat_axis, vec3f(0, 1, 0), lean.y >= max(lean.x, lean.z));
    out.tint = unpack4x8unorm(tint);
    out.tile = vec3u(tile.x, tile.y, tile.side);
    out.flags = paint >> 16;
    out.section = section;
    return out;
}

// Where U and V run on an unturned side.
fn face_axes(side: vec3f) -> mat2x3f {
    return mat2x3f(vec3f(side.z + abs(side.y), 0, -side.x), vec3f(0, abs(side.y) - 1, side.y));
}

@vertex
fn rect_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) placement: u32) -> Corner {
    let rect = rects[vertex / 6];
    let cell = vec3f((vec3u(rect.place) >> vec3u(8, 4, 0)) & vec3u(15));
    let size = vec3f((vec3u(rect.place) >> vec3u(22, 17, 12)) & vec3u(31));
    let index = rect.place >> 27;
    let side = vec3f(vec3u(index / 2) == vec3u(2, 0, 1)) * (f32(index % 2) * 2 - 1);
    let axes = face_axes(side);
    let point = cell + size * (0.5 + 0.5 * side + axes * (square(vertex) - 0.5));

    var out = placed(point, side, rect.section, placement, rect.paint, rect.tint);
    let uv = select(point * axes, (point * axes).yx, (out.flags & SWAP_UV) != 0);
    out.uv = select(uv, -uv, (vec2u(out.flags) & vec2u(MIRROR_U, MIRROR_V)) != vec2u(0));
    out.flags |= REPEATS;
    return out;
}

fn quad_point(quad: u32, corner: u32) -> vec3f {
    let at = 3 * corner;
    return vec3f(quads[quad].corners[at], quads[quad].corners[at + 1], quads[quad].corners[at + 2]);
}

fn of_quad(quad: u32, vertex: u32, placement: u32) -> Corner {
    let normal = cross(quad_point(quad, 2) - quad_point(quad, 0), quad_point(quad, 3) - quad_point(quad, 1));
    let point = quad_point(quad, corner_of(vertex));
    var out = placed(point, normal, quads[quad].section, placement, quads[quad].paint, quads[quad].tint);
    out.uv = unpack2x16unorm(quads[quad].uvs[corner_of(vertex)]);
    return out;
}

@vertex
fn quad_corner(@builtin(vertex_index) vertex: u32, @builtin(instance_index) placement: u32) -> Corner {
    return of_quad(vertex / 6, vertex, placement);
}

@vertex
fn sorted_corner(@builtin(vertex_index) vertex: u32) -> Corner {
    return of_quad(sorted[vertex / 6].quad, vertex, sorted[vertex / 6].placement);
}

fn texel_at(tile: vec3u, uv: vec2f, level: u32) -> vec4f {
    let within = min(vec2u(uv * f32(tile.z)), vec2u(tile.z - 1));
    return textureLoad(atlas, (tile.xy + within) >> vec2u(level), i32(level));
}

// A sampler would take the seam of a repeating sprite for a great distance.
fn texel(face: Corner) -> vec4f {
    let span = sqrt(length(dpdx(face.uv)) * length(dpdy(face.uv))) * f32(face.tile.z);
    let level = min(log2(max(span, 1)), LAST_LEVEL);
    let uv = select(saturate(face.uv), fract(face.uv), (face.flags & REPEATS) != 0);
    let fine = texel_at(face.tile, uv, u32(level));
    return mix(fine, texel_at(face.tile, uv, u32(ceil(level))), fract(level)) * face.tint;
}

fn solid(section: u32, cell: vec3f) -> f32 {
    let at = vec3u(cell + 1);
    return f32((sections[section].solid[at.x * 18 + at.y] >> at.z) & 1);
}

fn ambient_occlusion(face: Corner) -> f32 {
    let reach = abs(face.side);
    let cell = clamp(floor(face.in_section + 0.01 * face.side), -reach, 15 + reach);
    let axes = mat2x3f(reach.yzx, reach.zxy);
    let share = saturate((face.in_section - cell) * axes);
    var total = 0.0;
    for (var corner = 0u; corner < 4; corner++) {
        let far = vec2f(f32(corner & 1), f32(corner >> 1));
        let way = 2 * far - 1;
        let first = solid(face.section, cell + axes[0] * way.x);
        let second = solid(face.section, cell + axes[1] * way.y);
        let between = max(solid(face.section, cell + axes * way), first * second);
        let nearness = mix(1 - share, share, far);
        total += (first + second + between) * nearness.x * nearness.y;
    }
    return 1 - 0.2 * total;
}

// Sky and block light, from 0 to 1.
fn light_on(face: Corner) -> vec2f {
    let point = face.relative + 0.5 * face.normal;
    if any(point < globals.light_min.xyz) || any(point > globals.light_max.xyz) {
        return vec2f(1, 0);
    }
    let at = (point + globals.light_offset.xyz) / globals.light_size.xyz;
    let found = textureSampleLevel(light, blended, at, 0.0);
    return saturate(found.rg / max(found.b, 0.004));
}

fn lit(face: Corner, colour: vec3f) -> vec3f {
    let levels = light_on(face);
    let lamp = max(levels.y, f32(face.flags & EMISSION) / 15);
    let warmth = mix(vec3f(1.0, 0.78, 0.5), vec3f(1), lamp * lamp);
    var brightness = 0.1 + 0.9 * max(vec3f(levels.x), lamp * warmth);
    if (face.flags & SHADED) != 0 {
        let weights = vec3f(0.6, select(0.5, 1.0, face.normal.y > 0), 0.8);
        brightness *= dot(face.normal * face.normal, weights);
    }
    if (face.flags & OCCLUDED) != 0 {
        brightness *= ambient_occlusion(face);
    }
    let rim = distance(face.relative.xz, globals.haze.xy) / globals.haze.z;
    return mix(saturate(EXPOSURE * colour * brightness), air(normalize(face.relative)), smoothstep(0.55, 1.0, rim));
}

@fragment
fn opaque(face: Corner) -> @location(0) vec4f {
    return vec4f(lit(face, texel(face).rgb), 1);
}

@fragment
fn cutout(face: Corner) -> @location(0) vec4f {
    let colour = texel(face);
    if colour.a < 0.5 {
        discard;
    }
    return vec4f(lit(face, colour.rgb), 1);
}

@fragment
fn translucent(face: Corner) -> @location(0) vec4f {
    let colour = texel(face);
    return vec4f(lit(face, colour.rgb), colour.a);
}
