// Writes where CUTLASS says that each lane's elements of a matrix are, for layouts.c.
#include <cute/atom/copy_traits_sm75.hpp>
#include <cute/atom/mma_traits_sm75.hpp>
#include <cute/atom/mma_traits_sm80.hpp>

#include <fstream>

using namespace cute;

static std::ofstream out;

// How many elements a lane has, and then the index of each, lane by lane.
template <class Layout> static void write(Layout layout, int step = 1)
{
    out << size<1>(layout) / step;
    for (int lane = 0; lane < 32; lane++)
        for (int value = 0; value < size<1>(layout); value += step)
            out << ' ' << layout(lane % size<0>(layout), value) / step;
    out << '\n';
}

template <class Operation> static void write_product(const char *types)
{
    using Traits = MMA_Traits<Operation>;
    const typename Traits::Shape_MNK shape;
    out << "mma " << int(get<0>(shape)) << ' ' << int(get<1>(shape)) << ' ' << int(get<2>(shape)) << ' ' << types
        << '\n';
    write(typename Traits::ALayout());
    write(typename Traits::BLayout());
    write(typename Traits::CLayout());
}

// CUTLASS counts these in bits. Lane i gives the address of row i, which has 8 cells.
template <class Operation> static void write_load(const char *modifiers)
{
    out << "ldmatrix " << modifiers << '\n';
    write(typename Copy_Traits<Operation>::DstLayout(), 16);
}

int main(int, char **arguments)
{
    out.open(arguments[1]);
    write_product<SM75_16x8x8_F32F16F16F32_TN>("f32 f16");
    write_product<SM75_8x8x16_S32S8S8S32_TN>("s32 s8");
    write_product<SM80_16x8x16_F32F16F16F32_TN>("f32 f16");
    write_product<SM80_16x8x16_F16F16F16F16_TN>("f16 f16");
    write_product<SM80_16x8x16_F32BF16BF16F32_TN>("f32 bf16");
    write_product<SM80_16x8x16_S32S8S8S32_TN>("s32 s8");
    write_product<SM80_16x8x32_S32S8S8S32_TN>("s32 s8");
    write_product<SM80_16x8x32_S32U8U8S32_TN>("s32 u8");
    write_load<SM75_U32x1_LDSM_N>("x1");
    write_load<SM75_U32x2_LDSM_N>("x2");
    write_load<SM75_U32x4_LDSM_N>("x4");
    write_load<SM75_U16x2_LDSM_T>("x1.trans");
    write_load<SM75_U16x4_LDSM_T>("x2.trans");
    write_load<SM75_U16x8_LDSM_T>("x4.trans");
    return out.flush() ? 0 : 1;
}
