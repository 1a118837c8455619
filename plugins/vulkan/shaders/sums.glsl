/* Sums over a whole workgroup, for subgroups of any size. */
shared float subgroup_sums[MOST_THREADS];

float sum_workgroup(float value)
{
    value = subgroupAdd(value);
    if (subgroupElect())
        subgroup_sums[gl_SubgroupID] = value;
    barrier();
    float sum = 0.0;
    for (uint i = LANE; i < gl_NumSubgroups; i += gl_SubgroupSize)
        sum += subgroup_sums[i];
    barrier();
    return subgroupAdd(sum);
}
