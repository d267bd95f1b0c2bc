// The shapes of craters, hills and dunes. Each is a function from a point (u, v), in radii from
// the object's centre, to what the object does to the ground there. `rock` is 1, or 0 where sand
// lies already: sand moves too fast to keep a crater.
#include "data/simulator/kernels/kernels.h"
#include "data/simulator/kernels/noise.h"

typedef struct {
    float height;          // added
    float erased;          // the share of the latest craters' relief that is wiped out
    float albedo, texture; // factors
    float inside;          // above 0 on the object's mask
} Change;

// A parabolic bowl under a raised rim, with ejecta that thin outwards. A floor cuts the bowl
// short, and age rounds the crest.
INLINE Change crater_at(float u, float v, uint32_t seed, float rock, const YocoCraterShape *c) {
    float distance = sqrtf(u * u + v * v + 1e-6f), spoke = 4.5f / distance + 0.5f;
    float coarse = noise(0.6f * u + 3, 0.6f * v, seed),
          medium = noise(1.9f * u, 1.9f * v + 5, seed + 1);
    float fine = noise(5 * u, 5 * v, seed + 2), radial = noise(spoke * u, spoke * v, seed + 3);
    float r = distance * (1 + c->lobes * coarse + c->scallops * (medium + 0.4f * fine));
    float beyond = rounded(r - 1, c->softness), within = r - beyond;

    float wall = saturate(rounded(within - c->floor, 0.5f * c->softness + 0.04f) / (1 - c->floor));
    float on_wall = 4 * wall * (1 - wall), on_floor = 1 - ease(1.6f * wall);
    float steps =
        fabsf(fraction(2.3f * wall + 0.8f * medium + coarse + 0.2f * fine) - 0.5f) - 0.25f;
    float peak = positive(1 - distance / c->peak_width + 0.5f * medium + 0.25f * fine);
    float ripples =
        -fabsf(noise(5 * u + coarse, 1.3f * v, seed + 4)) * saturate(1 + coarse - distance);
    float bowl = c->depth * (mix(wall * wall, wall, c->cone) - 1) +
                 on_wall * (c->terraces * steps + c->gullies * within * within * radial) +
                 on_floor * (c->peak * peak + c->ripples * ripples);

    float fading = saturate((c->reach - distance) / (c->reach - 1));
    float flank = square(positive(1 - beyond / c->rim_width)) * ease(4 * fading);
    float rim = c->rim * flank * positive(1 + c->breach * wall * (coarse + 0.7f * medium));
    float outside = ease(5 * (r - 0.95f)), ejecta = outside * fading;
    float apron = ease(6 * (fading * (1 + 0.7f * coarse + 0.3f * medium + 0.1f * fine) - 0.15f));
    float debris = c->blanket * apron + c->grooves * ejecta * radial +
                   c->hummocks * (ejecta * fading + 0.5f * (1 - outside)) * (0.6f * fine + medium);

    float crest = square(positive(1 - 4 * fabsf(r - 0.97f)));
    float patch = on_floor * ease(4 * (0.45f - distance + 0.6f * coarse + 0.2f * medium));
    float tint = c->floor_tint * (1 - ease(5 * (r - 0.78f))) + c->patch_tint * patch +
                 c->rim_tint * crest * (1 + medium) +
                 c->ejecta_tint * ejecta * fading * (1 + 0.6f * radial + 0.6f * coarse);
    float texture = mix(c->floor_texture, 1, ease(3 * (r - 0.75f))) + c->ejecta_texture * ejecta +
                    c->rim_texture * crest;
    float erased = 1 - ease(2.5f * (r - 0.8f));
    return (Change){rock * (bowl + rim + debris), rock * erased, 1 + rock * tint, texture, 1 - r};
}

// A cone, dome or table on an irregular base. Folded noise gives it spurs with sharp crests.
INLINE Change hill_at(float u, float v, uint32_t seed, float rock, const YocoHillShape *h) {
    float distance = sqrtf(u * u + v * v + 1e-6f), spoke = 1.3f / (distance + 0.25f) + 0.3f;
    float coarse = noise(0.5f * u + 3, 0.5f * v, seed),
          medium = noise(1.1f * u, 1.1f * v + 5, seed + 1);
    float fine = noise(3.3f * u, 3.3f * v, seed + 2);
    float radial = noise(spoke * u + 0.12f * medium, spoke * v + 0.05f * fine, seed + 3);
    float r = distance * (1 + h->lobes * (coarse + 0.45f * medium + 0.1f * fine));
    float spurs = 0.5f - 0.7f * fabsf(medium) - 0.6f * fabsf(radial) * saturate(1.6f * distance) -
                  0.15f * fabsf(fine);
    float climb = (1 - r + h->spurs * spurs * saturate(1.25f - r)) / h->flank;
    float rise = rounded(climb, 0.15f) * ease(5 * (1.5f - distance));
    float profile = mix(smaller(rise, 1), ease(rise), h->dome), on_hill = ease(3 * rise);
    float tint = h->tint * on_hill * (1 + coarse + 0.5f * radial);
    return (Change){rock * h->height * profile, 0, 1 + rock * tint, mix(1, h->texture, on_hill),
                    climb};
}

// Sand of some `level`, 1 at the tallest crest: it hides the ground's colour and texture. Below 0
// there is none, but thawing sand stains the ground down to -0.3.
INLINE Change sand_at(float u, float v, uint32_t seed, float rock, const YocoDuneShape *d,
                      float level) {
    float thickness = positive(level), cover = ease(d->edge * thickness);
    float margin = square(ease(1 + 3.4f * level - 0.1f)) * (1 - ease(3.5f * thickness - 0.2f));
    float spots = noise(d->spot_frequency * u, d->spot_frequency * v, seed + 7);
    spots += noise(0.31f * d->spot_frequency * u, 0.31f * d->spot_frequency * v, seed + 8);
    float thawed = d->frost * larger(margin * (0.7f + 0.25f * spots),
                                     d->spots * cover * ease(2 * spots - 0.5f));
    float albedo = (1 + d->tint * cover) * (1 - thawed);
    return (Change){d->height * thickness, 0, mix(1, albedo, rock), 1 - ease(2 * cover - 1),
                    thickness - 0.07f};
}

// A dome with a bite out of its lee side, towards +u. The bite's wall is the slip face, and what
// is left beside it are the horns.
INLINE Change barchan_at(float u, float v, uint32_t seed, float rock, const YocoDuneShape *d) {
    float bent = v + d->sinuosity * noise(0.35f * u + 3, 0.35f * v, seed);
    float dome = 1 - u * u - bent * bent + d->sinuosity * noise(0.6f * u, 0.6f * v + 5, seed + 1);
    float bite = sqrtf(square(u - 1.6f + d->horns) + 1.3f * bent * bent) - 0.55f;
    return sand_at(u, v, seed, rock, d, smaller(dome, 2.2f * bite));
}

// A long windward slope and a short slip face, once for each whole number.
INLINE float sawtooth(float phase) {
    float t = fraction(phase);
    return smaller(ease(t * (0.8f / 0.75f)) * 1.12f, (1 - t) * (1 / 0.25f));
}

// Transverse dunes: two trains of crests that take turns, so that crests fork and end. Where sand
// is short, the troughs are bare and the crests break into barchans.
INLINE Change ridges_at(float u, float v, uint32_t seed, float rock, const YocoDuneShape *d) {
    float along = d->frequency * u, across = d->frequency * v;
    float bend = noise(0.13f * along, 0.13f * across, seed);
    float wave = noise(0.5f * along, 0.65f * across, seed + 1);
    float turn = noise(0.4f * along, 0.25f * across, seed + 2);
    float phase = along + 0.8f * bend + d->sinuosity * wave;
    float crests = larger(sawtooth(phase) * saturate(0.7f + 1.5f * turn),
                          sawtooth(1.13f * phase + 0.12f * across) * saturate(0.5f - 1.5f * turn));
    float r = sqrtf(u * u + v * v) * (1 + 0.25f * noise(0.7f * u, 0.7f * v, seed + 3));
    float supply = ease(3 * (1.12f - r));
    float thickness = (crests * (1 + 0.35f * wave) - d->bare + 0.3f) * supply - 0.3f;
    return sand_at(u, v, seed, rock, d, thickness);
}

// Defines a kernel that applies name_at() to a patch. It is a macro so that the shape is inlined
// into a loop of fixed length over pointers that cannot overlap, which compilers vectorise.
// An object with `skip` 1 claims every other pixel, so that a crater under dunes keeps a mask too.
#define STAMP(name, Shape, skip)                                                                   \
    INLINE void name##_run(const float *restrict x, const float *restrict y,                       \
                           const float *restrict older, float *restrict height,                    \
                           float *restrict albedo, float *restrict texture,                        \
                           int32_t *restrict owner, YocoFrame frame, int32_t id, Shape shape) {    \
        for (int i = 0; i < YOCO_RUN; i++) {                                                       \
            float dx = x[i] - frame.x, dy = y[i] - frame.y;                                        \
            Change change =                                                                        \
                name##_at(frame.u_x * dx + frame.u_y * dy, frame.v_x * dx + frame.v_y * dy,        \
                          frame.seed, saturate(40 * texture[i]), &shape);                          \
            height[i] += change.height + change.erased * (older[i] - height[i]);                   \
            albedo[i] *= change.albedo;                                                            \
            texture[i] *= change.texture;                                                          \
            owner[i] += (id - owner[i]) & -((change.inside > 0) & (id != 0) & !(i & (skip)));      \
        }                                                                                          \
    }                                                                                              \
    static void name(const YocoCanvas *canvas, YocoPatch patch, YocoFrame frame, int32_t id,       \
                     const Shape *shape) {                                                         \
        YocoCanvas c = *canvas;                                                                    \
        Shape copy = *shape;                                                                       \
        for (int row = patch.top; row < patch.top + patch.height; row++)                           \
            for (int done = 0; done < patch.width; done += YOCO_RUN) {                             \
                int at = row * c.stride + patch.left + done;                                       \
                name##_run(c.x + at, c.y + at, c.older + at, c.height + at, c.albedo + at,         \
                           c.texture + at, c.owner + at, frame, id, copy);                         \
            }                                                                                      \
    }

STAMP(crater, YocoCraterShape, 0)
STAMP(hill, YocoHillShape, 0)
STAMP(barchan, YocoDuneShape, 1)
STAMP(ridges, YocoDuneShape, 1)

const YocoShapeKernels YOCO_SIMD_NAME(yoco_shape_kernels) = {crater, hill, barchan, ridges};
