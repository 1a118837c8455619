/* The flattened step. */
uint step_word(uint offset)
{
    return Words(a.step.words).at[offset];
}
