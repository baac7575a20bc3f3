#include <expat.h>
#include <string.h>

#include "digest.h"

static const char* const documents[] = {
    "<?xml version='1.0' encoding='ISO-8859-1'?><!DOCTYPE log [<!ENTITY unit 'deg&#x72;ees'>"
    "<!ELEMENT log (entry|note)*><!ATTLIST entry kind (heat|cold) 'heat'>]>"
    "<log xmlns='urn:log'><entry at='1'>21 &unit;</entry><!-- gap --><![CDATA[<\xe9>]]></log>",
    "<log><entry></log>",
    "<log a='1' a='2'/>",
};

static void on_text(void* user, const char* text, int size) { add_to_digest(text, size); }

static void on_element(void* user, const char* name, const char** attributes) {
  add_to_digest(name, strlen(name));
  for (; *attributes; attributes++) add_to_digest(*attributes, strlen(*attributes));
}

#ifdef __wasi__
int getpid(void) { return 1; }  // Expat mixes it into the seed of its hashes.
#endif

int main(void) {
  for (int i = 0; i < 3; i++) {
    XML_Parser parser = XML_ParserCreateNS(NULL, '|');
    if (!parser) return 1;
    XML_SetStartElementHandler(parser, on_element);
    XML_SetCharacterDataHandler(parser, on_text);
    if (XML_Parse(parser, documents[i], (int)strlen(documents[i]), 1) != (i == 0)) return 1;
    const uint32_t error = XML_GetErrorCode(parser);
    add_to_digest(&error, sizeof error);
    XML_ParserFree(parser);
  }
  return print_digest();
}
