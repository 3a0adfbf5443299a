#include "irlens/script_frames.h"

#include "internal.h"

irl_script_frames irl_script_frames_in(struct irl_script_reader *reader,
                                       const struct irl_frame *frame)
{
    const struct irl_frameworks *frameworks = reader->viewer->views->frameworks;
    if (!reader->caches)
        reader->caches = irl_arena_alloc(reader->arena, frameworks->count * sizeof(void *));
    irl_script_frames frames = {0};
    for (size_t i = 0; i < frameworks->count && !frames.count; i++) {
        reader->interpreter = frameworks->at[i]->interpreter;
        if (reader->interpreter)
            reader->interpreter->add_frames(reader->arena, &reader->caches[i], frame, &frames);
    }
    return frames;
}
