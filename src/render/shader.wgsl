// Instance 0 is the mesh; the rest are small copies around it and behind it.
// Space here is the camera's: x right, y up, z toward the eye, with the mesh in the unit sphere.

struct Uniforms {
    turn: mat3x3f,
    center: vec3f,
    radius: f32,
    color: vec3f,
    use_vertex_colors: f32,
    background: vec3f,
    use_vertex_normals: f32,
    fit: vec2f,
    zoom: f32,
    eye_distance: f32,
    copy_scale: f32,
    line_opacity: f32,
    // WebGL2 wants a block to be a multiple of 16 bytes.
    padding: vec2f,
}

@group(0) @binding(0) var<uniform> view: Uniforms;

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) point: vec3f,
    @location(1) normal: vec3f,
    // sRGB, and how far it fades into the background.
    @location(2) color: vec4f,
}

const GOLDEN_ANGLE = 2.3999632;
const PLASTIC_RATIO = 0.7548777;

fn to_camera(position: vec3f) -> vec3f {
    return view.turn * ((position - view.center) / view.radius);
}

// The mesh takes the depths below 0.5, and the copies those above.
fn project(point: vec3f) -> vec4f {
    let w = 1.0 - point.z / view.eye_distance;
    return vec4f(point.xy * view.fit * view.zoom * 0.94, 0.25 - 0.2 * point.z, w);
}

// Two irrational steps spread any number of copies evenly, and none moves when more are added.
fn place_copy(point: vec3f, copy: f32) -> vec4f {
    let angle = copy * GOLDEN_ANGLE;
    let direction = vec2f(cos(angle), sin(angle));
    let on_border = direction / max(abs(direction.x), abs(direction.y));
    let room = 1.0 - view.fit * view.copy_scale;
    let place = on_border * room * mix(1.0, 0.72, fract(copy * PLASTIC_RATIO));
    return vec4f(place + point.xy * view.fit * view.copy_scale, 0.75 - 0.2 * point.z, 1.0);
}

@vertex
fn surface_vertex(
    @builtin(instance_index) instance: u32,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec3f,
) -> Surface {
    let point = to_camera(position);
    var out = Surface(project(point), point, view.turn * normal, vec4f(view.color, 0.0));
    if view.use_vertex_colors > 0.0 {
        out.color = vec4f(color, 0.0);
    }
    if instance > 0u {
        out.clip = place_copy(point, f32(instance));
        out.color.a = 0.45;
    }
    return out;
}

@fragment
fn surface_fragment(in: Surface) -> @location(0) vec4f {
    // The triangle's own normal, so it is right at every level. Turning it to the eye lights both
    // sides, and hides that the two backends disagree on which way y runs.
    let to_eye = normalize(vec3f(0.0, 0.0, view.eye_distance) - in.point);
    let across = cross(dpdx(in.point) * 256.0, dpdy(in.point) * 256.0);
    var normal = select(-across, across, dot(across, to_eye) >= 0.0);
    if view.use_vertex_normals > 0.0 && dot(in.normal, in.normal) > 0.0 {
        normal = select(-in.normal, in.normal, dot(in.normal, normal) >= 0.0);
    }
    normal *= inverseSqrt(max(dot(normal, normal), 1e-30));

    let key = vec3f(-0.45, 0.65, 0.61);
    let fill = vec3f(0.80, -0.35, 0.49);
    let sky = mix(vec3f(0.05, 0.045, 0.04), vec3f(0.17, 0.19, 0.23), normal.y * 0.5 + 0.5);
    let light = sky
        + vec3f(0.95, 0.90, 0.82) * max(dot(normal, key), 0.0)
        + vec3f(0.14, 0.18, 0.26) * max(dot(normal, fill), 0.0);
    let gloss = 0.28 * pow(max(dot(normal, normalize(key + to_eye)), 1e-4), 48.0);
    // Far parts are dimmer, which tells apart the ones that overlap.
    let nearness = 0.85 + 0.3 * in.point.z;

    // Squaring and its root stand in for the sRGB curve; the canvas itself does no encoding.
    let lit = sqrt(saturate((in.color.rgb * in.color.rgb * light + gloss) * nearness));
    return vec4f(mix(lit, view.background, in.color.a), 1.0);
}

@vertex
fn line_vertex(@location(0) position: vec3f) -> @builtin(position) vec4f {
    // Lines take no depth bias, so they are lifted off their triangles here.
    return project(to_camera(position)) - vec4f(0.0, 0.0, 0.0015 / sqrt(view.zoom), 0.0);
}

@fragment
fn line_fragment() -> @location(0) vec4f {
    return vec4f(0.03, 0.04, 0.07, view.line_opacity);
}
