"""One adapter for each agent framework. Each needs its extra, such as `unabridged[langchain]`."""
