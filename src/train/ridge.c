#include "train/ridge.h"

#include "base/pulse.h"

static const float PENALTY = 0.1F;

/* `values` starts as zeros. */
static void apply_kernel(const Ridge *ridge, Matrix values, Matrix vectors) {
    const Kernels *set = kernels();
    set->multiply(values, vectors, matrix_of(ridge->examples.items, ridge->width, ridge->count));
    for (int row = 0; row < values.rows; row++) {
        float *cosines = matrix_row(values, row);
        for (int i = 0; i < values.columns; i++)
            cosines[i] = MIN(cosines[i], 1);
        set->exp(cosines, 1, values.columns);
    }
}

/* Gauss-Jordan elimination, in place. A positive definite matrix needs no pivoting. */
static void invert(Matrix matrix) {
    const Kernels *set = kernels();
    for (int pivot = 0; pivot < matrix.rows; pivot++) {
        float *own = matrix_row(matrix, pivot);
        const float scale = 1 / own[pivot];
        own[pivot] = 1;
        for (int i = 0; i < matrix.columns; i++)
            own[i] *= scale;
        for (int row = 0; row < matrix.rows; row++) {
            if (row == pivot)
                continue;
            float *other = matrix_row(matrix, row);
            const float factor = other[pivot];
            other[pivot] = 0;
            set->add_scaled(other, own, -factor, matrix.columns);
        }
        pulse_beat();
    }
}

void ridge_fit(Ridge *ridge, Matrix examples, const int *labels, int classes) {
    const int count = examples.rows;
    *ridge = (Ridge){.count = count, .width = examples.columns, .classes = classes};
    VECTOR_APPEND(ridge->labels, labels, count);
    VECTOR_ZERO(ridge->examples, count * examples.columns);
    VECTOR_ZERO(ridge->coefficients, count * classes);
    kernel_transpose(matrix_of(ridge->examples.items, examples.columns, count), examples);
    const Matrix inverse = matrix_of(NEW_ARRAY(float, count *count), count, count);
    apply_kernel(ridge, inverse, examples);
    for (int i = 0; i < count; i++)
        matrix_row(inverse, i)[i] += PENALTY;
    invert(inverse);
    for (int i = 0; i < count; i++) {
        VECTOR_PUSH(ridge->diagonal, matrix_row(inverse, i)[i]);
        for (int j = 0; j < count; j++)
            ridge->coefficients.items[i * classes + labels[j]] += matrix_row(inverse, i)[j];
    }
    free(inverse.data);
}

void ridge_free(Ridge *ridge) {
    VECTOR_FREE(ridge->examples);
    VECTOR_FREE(ridge->coefficients);
    VECTOR_FREE(ridge->diagonal);
    VECTOR_FREE(ridge->labels);
}

void ridge_score(const Ridge *ridge, Matrix scores, Matrix vectors) {
    const Matrix values =
        matrix_of(NEW_ARRAY(float, vectors.rows * ridge->count), vectors.rows, ridge->count);
    apply_kernel(ridge, values, vectors);
    for (int row = 0; row < scores.rows; row++)
        memset(matrix_row(scores, row), 0, (size_t)scores.columns * sizeof(float));
    kernels()->multiply(scores, values, matrix_of(ridge->coefficients.items, ridge->count, ridge->classes));
    free(values.data);
}

void ridge_score_left_out(const Ridge *ridge, float *scores, int example) {
    for (int k = 0; k < ridge->classes; k++)
        scores[k] = (float)(k == ridge->labels.items[example]) -
                    ridge->coefficients.items[example * ridge->classes + k] / ridge->diagonal.items[example];
}
