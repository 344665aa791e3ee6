#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_SIDE = 16384, LATEST_START = 3600 };

static const char USAGE[] = " [--clips FILE] [--screenshot F.png] [--size WxH] [--time SECONDS] [--gles]";

static const struct option FLAGS[] = {
    {"clips", required_argument, NULL, 'c'}, {"screenshot", required_argument, NULL, 'o'},
    {"size", required_argument, NULL, 's'},  {"time", required_argument, NULL, 't'},
    {"gles", no_argument, NULL, 'e'},        {"help", no_argument, NULL, 'h'},
    {0},
};

static void require(bool holds, const char *complaint) {
    if (!holds) {
        fprintf(stderr, "error: %s\n", complaint);
        exit(1);
    }
}

static bool is_side(int pixels) {
    return pixels > 0 && pixels <= LARGEST_SIDE;
}

Options parse_options(int argc, char **argv, const char *usage, int fewest_models, int most_models) {
    Options options = {.width = 1280, .height = 720};
    int flag;
    while ((flag = getopt_long(argc, argv, "h", FLAGS, NULL)) != -1) {
        switch (flag) {
        case 'c':
            options.clips = optarg;
            break;
        case 'o':
            options.screenshot = optarg;
            break;
        case 's':
            require(sscanf(optarg, "%5dx%5d", &options.width, &options.height) == 2, "--size must look like 1280x720");
            break;
        case 't':
            require(sscanf(optarg, "%f", &options.time) == 1, "--time must be a number");
            break;
        case 'e':
            options.gles = true;
            break;
        case 'h':
            printf("%s%s\n", usage, USAGE);
            exit(0);
        default:
            // getopt has printed the message.
            exit(1);
        }
    }
    require(is_side(options.width) && is_side(options.height), "each side of --size must be 1 to 16384");
    require(options.time >= 0 && options.time <= LATEST_START, "--time must be 0 to 3600");
    options.models = &argv[optind];
    options.model_count = argc - optind;
    require(options.model_count >= fewest_models, "a model is missing; see --help");
    require(options.model_count <= most_models, "there are too many models");
    return options;
}
