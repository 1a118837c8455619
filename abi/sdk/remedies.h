/* The remedies that many failures share. */
#ifndef TENON_SDK_REMEDIES_H
#define TENON_SDK_REMEDIES_H

#define TENON_REMEDY_MODEL "download or convert the model again"
#define TENON_REMEDY_PROJECTOR "download or convert the projector again"
#define TENON_REMEDY_VARIANT "this variant needs its own architecture plugin"
#define TENON_REMEDY_REQUEST "correct the request"
#define TENON_REMEDY_PLUGIN "report this to the plugin's author"
#define TENON_REMEDY_ARCH_PLUGIN "report this to the author of the architecture plugin"
#define TENON_REMEDY_BACKEND "report this to the backend's authors"

#endif
