<?xml version="1.0" encoding="UTF-8"?>
<!-- Invented for goldtrace's demo. It describes no real trial. -->
<article article-type="research-article"><front><article-meta>
<article-id pub-id-type="pmid">991000003</article-id><article-id pub-id-type="doi">10.5555/invented.cherry</article-id>
<title-group><article-title>Moss baths for restless weavers (an invented study)</article-title></title-group>
<permissions><license><license-p>MIT OR Apache-2.0</license-p></license></permissions>
<abstract><p>We tried moss baths in weavers with restlessness.</p></abstract></article-meta></front><body>
<sec><title>Methods</title><p>We randomised adults to a warm moss bath (n = 46) or a cool moss bath (n = 48) or a plain bath (n = 45). Some dropped out.</p></sec>
<sec><title>Results</title><table-wrap><label>Table 1</label><caption><p>Fidget scores, mean (SD)</p></caption><table>
<thead><tr><th/><th>Warm moss bath (n = 41)</th><th>Cool moss bath (n = 44)</th><th>Plain bath (n = 39)</th></tr></thead><tbody>
<tr><td>Fidget score at baseline</td><td>24.9 (4.0)</td><td>25.0 (4.1)</td><td>25.4 (4.5)</td></tr>
<tr><td>Fidget score at 8 weeks</td><td>16.1 (4.7)</td><td>16.8 (5.7)</td><td>19.2 (5.6)</td></tr>
<tr><td>Fidget score at 6 months</td><td>16.5 (5.4)</td><td>18.5 (5.5)</td><td>21.3 (6.6)</td></tr>
</tbody></table></table-wrap></sec>
</body></article>
