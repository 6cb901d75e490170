/* A first rule file, whose intents are the topics. */
#ifndef RETAG_TOPICS_FIRST_RULES_H
#define RETAG_TOPICS_FIRST_RULES_H

#include "topics/phrases.h"

/* Appends the file. Each rule has been loaded and has passed its `yes:` line. Returns how many there are. */
int first_rules_write(Buffer *file, const TopicSet *topics, const TopicSample *sample,
                      const PhraseIndex *index);

#endif
