#include "model/damage/tolerance.h"

#include "model/store.h"

tenon_status source_tolerate(const tenon_source *source, struct finding finding)
{
    const struct tolerance *tolerance = store_of(source)->tolerance;
    if (!tolerance || finding.fault->code == TENON_ERR_NO_MEMORY)
        return finding.fault->code;
    tolerance->note(tolerance->user, &finding);
    return TENON_OK;
}

tenon_status source_tolerate_loss(tenon_source *source, struct finding finding)
{
    store_of(source)->has_losses = true;
    return source_tolerate(source, finding);
}

bool source_has_losses(const tenon_source *source)
{
    return store_of(source)->has_losses;
}
