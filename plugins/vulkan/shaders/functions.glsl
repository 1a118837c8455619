/* The element-by-element functions of docs/ops.md. Vulkan allows its own too large an error, so these are built from
 * arithmetic. */

/* It stays finite: from e^-87 to e^87. */
float exponential(float x)
{
    const float within = clamp(x, -87.0, 87.0);
    const float twos = roundEven(within * 1.44269504);
    precise float rest = within - twos * 0.693359375; /* exact, since this part of ln 2 has few bits */
    rest += twos * 2.12194440e-4;
    float sum = 1.0;
    [[unroll]] for (int term = 7; term > 0; term--)
        sum = 1.0 + sum * rest * (1.0 / float(term));
    const float power = uintBitsToFloat(uint(int(twos) + 127) << 23);
    return is_nan(x) ? x : x < -87.0 ? 0.0 : sum * power;
}

float sigmoid(float x)
{
    return 1.0 / (1.0 + exponential(-x));
}

/* 1 + tanh(z) is 2 sigmoid(2z), which loses no digits for negative x. So gelu(x) is x times the sigmoid of this. */
float gelu_argument(float x)
{
    const float within = clamp(x, -20.0, 20.0);
    return 1.5957691216 * (within + 0.044715 * within * within * within);
}

float apply_gating(gpu_function f, float gate, float up)
{
    float argument = f.kind == GPU_GEGLU ? gelu_argument(gate) : gate;
    if (f.kind == GPU_CLAMPED_SWIGLU) {
        gate = is_nan(gate) ? gate : min(gate, f.settings[0]);
        argument = f.settings[1] * gate;
        up = saturate(up, f.settings[0]) + 1.0;
    }
    return gate * sigmoid(argument) * up;
}

/* Abramowitz and Stegun's 7.1.26, which is within 1.5e-7 of erf. */
float exact_gelu(float x)
{
    const float z = min(abs(x), 20.0) * 0.7071067812;
    const float t = 1.0 / (1.0 + 0.3275911 * z);
    const float series = t * (0.254829592 + t * (-0.284496736 + t * (1.421413741 + t * (-1.453152027 + t * 1.061405429))));
    const float tail = series * exponential(-z * z) / 2.0;
    return x * (x < 0.0 ? tail : 1.0 - tail);
}

/* ln(1 + y) is 2 artanh(y / (2 + y)). */
float softplus(float x)
{
    const float y = exponential(-abs(x));
    const float s = y / (2.0 + y);
    float sum = 0.0;
    [[unroll]] for (int power = 15; power > 0; power -= 2)
        sum = sum * s * s + 1.0 / float(power);
    return max(x, 0.0) + 2.0 * s * sum;
}

/* Near 0, Lambert's continued fraction. */
float hyperbolic_tangent(float x)
{
    const float square = x * x;
    if (abs(x) < 0.6)
        return x / (1.0 + square / (3.0 + square / (5.0 + square / (7.0 + square / 9.0))));
    return 2.0 * sigmoid(2.0 * x) - 1.0;
}

/* `kind` is apart from the settings, so that it can be a constant. */
float apply(uint kind, gpu_function f, float x, float y)
{
    switch (kind) {
    case GPU_ADD:
        return x + y;
    case GPU_MUL:
        return x * y;
    case GPU_SCALE:
        return x * f.settings[0];
    case GPU_SIGMOID:
        return sigmoid(x);
    case GPU_SILU:
        return x * sigmoid(x);
    case GPU_GELU:
        return x * sigmoid(gelu_argument(x));
    case GPU_EXACT_GELU:
        return exact_gelu(x);
    case GPU_SOFTPLUS:
        return softplus(x);
    case GPU_SOFTCAP:
        return f.settings[0] * hyperbolic_tangent(x / f.settings[0]);
    case GPU_CLAMP:
        return is_nan(x) ? x : clamp(x, f.settings[0], f.settings[1]);
    case GPU_SWIGLU:
    case GPU_GEGLU:
    case GPU_CLAMPED_SWIGLU:
        return apply_gating(f, x, y);
    default:
        return x;
    }
}
