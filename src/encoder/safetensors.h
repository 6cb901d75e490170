/* A safetensors file: 8 bytes that give a header's size, the header in JSON, then the tensors' bytes. */
#ifndef RETAG_ENCODER_SAFETENSORS_H
#define RETAG_ENCODER_SAFETENSORS_H

#include "encoder/hub.h"

/* `path` and `header` lie in the folder's arena. */
typedef struct {
    const char *path;
    const Json *header;
    Str mapping, data;
} Safetensors;

typedef struct StoredType StoredType;

/* Lies in the mapping, perhaps unaligned. */
typedef struct {
    const char *bytes;
    const StoredType *type;
    int rows, columns;
} StoredTensor;

/* The caller unmaps `mapping`, even after a failure. */
bool safetensors_open(Safetensors *file, HubFolder *folder, Str module, Error *error);

/* Refuses a tensor that is missing, has another shape or holds a value that is not finite. A vector
 * counts as one row. */
bool safetensors_find(const Safetensors *file, const char *name, int rows, int columns, StoredTensor *tensor,
                      Error *error);

void stored_tensor_read(const StoredTensor *tensor, int row, float *values);

#endif
