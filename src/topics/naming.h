/* What a person reads of a topic. */
#ifndef RETAG_TOPICS_NAMING_H
#define RETAG_TOPICS_NAMING_H

#include "topics/phrases.h"

/* Gives each topic its phrases, its examples, and a name that no other has and that can be a label. */
void topics_name(TopicSet *topics, const TopicSample *sample, const PhraseIndex *index);

#endif
