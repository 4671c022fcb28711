#include "driver/survey.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static unsigned list_devices(const struct cuda *cuda, struct survey *survey)
{
    int count = 0;
    unsigned result = cuda->cuInit(0);
    if (result == CUDA_OK)
        result = cuda->cuDeviceGetCount(&count);
    for (int i = 0; result == CUDA_OK && i < count && i < SURVEY_DEVICES_MAX; i++) {
        int handle;
        result = cuda->cuDeviceGet(&handle, i);
        if (result == CUDA_OK)
            result = device_describe(cuda, handle, &survey->devices[survey->count++]);
    }
    return result == CUDA_OK && count <= 0 ? CUDA_NO_DEVICE : result;
}

void survey_take(struct survey *survey)
{
    memset(survey, 0, sizeof(*survey));
    (void)unsetenv(CUDA_INJECTION_VARIABLE);

    struct cuda cuda;
    if (cuda_load(&cuda) < 0) {
        survey->outcome = SURVEY_NO_DRIVER;
        (void)snprintf(survey->failure, sizeof(survey->failure), "%s", cuda.failure);
        return;
    }
    (void)cuda.cuDriverGetVersion(&survey->driver_version);
    survey->result = list_devices(&cuda, survey);
    if (survey->result == CUDA_OK)
        return;

    survey->count = 0;
    survey->outcome = survey->result == CUDA_NO_DEVICE ? SURVEY_NO_GPU : SURVEY_FAILED;
    (void)snprintf(survey->failure, sizeof(survey->failure), "the driver %s: %s (%s)",
                   survey->outcome == SURVEY_NO_GPU ? "finds no GPU" : "does not start",
                   cuda_error_text(&cuda, survey->result), cuda_error_name(&cuda, survey->result));
}

bool survey_uuid(const struct survey *survey, size_t ordinal, char text[UUID_TEXT_SIZE])
{
    static const uint8_t none[UUID_SIZE];
    struct gpu_id id = {0};
    memcpy(id.uuid, survey->devices[ordinal].uuid, UUID_SIZE);
    gpu_id_format(&id, text);
    return memcmp(id.uuid, none, UUID_SIZE) != 0;
}

int64_t survey_find(const struct survey *survey, const char *uuid)
{
    struct gpu_id id;
    if (!survey || !uuid || gpu_id_parse(uuid, &id) < 0 || id.made_up)
        return UNKNOWN;
    for (size_t i = 0; i < survey->count; i++)
        if (memcmp(survey->devices[i].uuid, id.uuid, UUID_SIZE) == 0)
            return (int64_t)i;
    return UNKNOWN;
}
