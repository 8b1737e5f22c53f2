#!/usr/bin/env bash
# Stage 6: the ladder mono0a > tri1 > tri2a > tri2b > tri3b on clean speech, each aligned by the one before.
# tri2b-hd and tri3b-hd are the same after HD's central setting; tri3b-multi-<front-end> hears noise too.
# Reads:  data/train, data/lang, data/lang_test, exp/features/<front-end>/train
# Writes: exp/<model>, exp/<model>/graph
. "$(dirname "$0")/stage.sh"

step train_asr
