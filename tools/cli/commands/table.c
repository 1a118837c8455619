#include "cli/commands/table.h"

#include "cli/commands/commands.h"

const struct command command_table[] = {
    {"run", RUN, command_run, " MODEL [PROMPT]", "Answer a prompt, or chat",
     "Without a prompt, reads one from standard input, or chats if that is a terminal.\n"
     "Reasoning goes to standard error. Sampling defaults to what the model's file recommends."},
    {"embed", EMBED, command_embed, " MODEL [TEXT...]", "Print the embeddings of texts",
     "Prints a JSON array for each input, a line each. Without inputs, reads standard input."},
    {"serve", SERVE, command_serve, " [MODEL...]", "Serve models to OpenAI, Anthropic and Ollama clients",
     "Loads each MODEL at once, and those of `tenon list` when a request names them.\n"
     "A browser gets a chat at the same address. TENON_API_KEY sets a key."},
    {"worker", SERVE, command_worker, "", NULL, "`tenon serve` starts one for each model."},
    {"pull", PULL, command_pull, " NAME", "Download a model and print its path",
     "NAME is hf.co/OWNER/REPO[:QUANT], or a name in Ollama's registry such as qwen3:4b.\n"
     "Brings the copy up to date, and verifies what is already there.\n"
     "Reads HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN and the proxy variables."},
    {"list", LIST, command_list, "", "List the models on this machine",
     "Looks in tenon's store, Ollama's, the Hugging Face cache and the folders of TENON_MODELS."},
    {"cp", COPY, command_cp, " NAME NEW", "Give a model another name", "No weights are copied."},
    {"rm", REMOVE, command_rm, " NAME...", "Remove models that tenon pulled or named",
     "Ollama's store and plain folders are never changed."},
    {"show", SHOW, command_show, " MODEL", "Describe a model's files", "Reads headers only, and needs no plugin."},
    {"check", CHECK, command_check, " MODEL", "List every fault in a model's files",
     "Reads every byte. The exit status is 0 only if there is no fault, and then the model loads."},
    {"convert", CONVERT, command_convert, " MODEL -o OUT", "Write a model as one GGUF file",
     "Takes a safetensors folder or any GGUF file, and writes what llama.cpp reads.\n"
     "OUT appears only when it is whole."},
    {"quantize", QUANTIZE, command_quantize, " MODEL OUT TYPE", "Write a model in another type",
     "TYPE is F32, F16, BF16, Q8_0, Q6_K, Q5_K_M, Q5_K_S, Q4_K_M, Q4_K_S, Q3_K_L, Q3_K_M, Q3_K_S,\n"
     "Q2_K, Q2_K_S, Q5_1, Q5_0, Q4_1, Q4_0, IQ4_NL, IQ4_XS, MXFP4 or MXFP4_MOE."},
    {"plugins", PLUGINS, command_plugins, "", "List the plugins, and why any is unusable",
     "TENON_PLUGIN_PATH adds folders to the search."},
    {"devices", DEVICES, command_devices, "", "List the devices, the best first", "--device takes these names."},
    {"plan", PLAN, command_plan, " MODEL", "Tell how much memory a model would take, and where",
     "Reads headers only. Give it the options that `tenon run` would get."},
    {"tokenize", TOKENIZE, command_tokenize, " MODEL -f FILE", "Print a text's token ids",
     "Takes the bytes exactly as they are, and prints a JSON array."},
    {"template", TEMPLATE, command_template, " [MODEL] --request FILE", "Print the prompt for a chat request",
     "Without MODEL, --template-file is needed, and BOS and EOS are empty."},
    {"logits", LOGITS, command_logits, " MODEL --ids 1,2,3 -o OUT", "Write the logits at every position",
     "Writes little-endian float32, one row per id. The context defaults to the ids."},
    {"perplexity", PERPLEXITY, command_perplexity, " MODEL -f FILE", "Measure how well a model predicts a text",
     "Cuts the text into windows of -c tokens (default: the trained length, up to\n"
     "4096), and scores every token but the first of each."},
    {"bench", BENCH, command_bench, " MODEL", "Measure tokens per second",
     "Times what llama-bench times: a random prompt, and single-token steps."},
    {"completions", MANUAL, command_completions, " SHELL", "Print completions for bash, zsh or fish",
     "The packages install them."},
    {"man", MANUAL, command_man, "", NULL, "Prints the man page."},
    {0},
};
